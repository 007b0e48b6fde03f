/* Sizes stack chunks, in which the frames of a virtual thread follow the fields. */
#ifndef HP_LOAD_SIZES_CHUNKS_H
#define HP_LOAD_SIZES_CHUNKS_H

#include "load/sizes/sizes.h"

/* Gives each stack chunk its own size. The instance size of their class must be final. */
bool hp_size_chunks(const struct hp_sizes *sizes);
/* Returns the bytes that follow the fields in all stack chunks of a class together, in this VM. */
uint64_t hp_total_frame_bytes(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                              const struct hp_class *cls);

#endif
