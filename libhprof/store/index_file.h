/*
 * The saved index: numbered arrays in one mapped file. It is a cache. Whatever is wrong with it,
 * an array is merely reported as absent, and its owner builds it again.
 */
#ifndef HP_STORE_INDEX_H
#define HP_STORE_INDEX_H

#include "store/array.h"

#define HP_INDEX_SECTIONS 48

struct hp_index {
    const uint8_t *bytes; /* null where there is no index */
    uint64_t length;
    struct hp_index_section {
        uint64_t offset; /* 0: absent */
        uint64_t bytes, hash;
    } sections[HP_INDEX_SECTIONS];
};

/* Maps the file if it is ours, of this version and made for `key`; else leaves `index` empty. */
bool hp_index_open(struct hp_index *index, const char *path, uint64_t key);
void hp_index_close(struct hp_index *index);

/* Lends out a section after checking its blocks. A bad one is forgotten. */
bool hp_index_take(struct hp_index *index, unsigned section, struct hp_work *work,
                   struct hp_array *array);

/*
 * Writes the file anew and renames it into place. `arrays` has `count` entries; those that are
 * absent or borrowed carry over from `old`. The others are settled as they are written, so that
 * the page cache can take the memory that they give back.
 */
bool hp_index_save(const char *path, uint64_t key, const struct hp_index *old,
                   struct hp_store *store, struct hp_array *arrays, unsigned count,
                   struct hp_work *work);

#endif
