/*
 * A compact form for an array of uint32_t whose neighbours are mostly close or equal. It cannot be
 * read in place, so it suits an array that is saved and then read whole.
 */
#ifndef HP_STORE_PACKED_H
#define HP_STORE_PACKED_H

#include "store/array.h"

/* Both make their result, which the caller frees even on failure, and run on all threads. */
bool hp_pack(struct hp_store *store, struct hp_work *work, const struct hp_array *plain,
             struct hp_array *packed);
/* `packed` must be what hp_pack() made, as a section that has passed its check is. */
bool hp_unpack(struct hp_store *store, struct hp_work *work, const struct hp_array *packed,
               struct hp_array *plain);

#endif
