/* Adds sections to an index file (index_file.h). Any number of runs may do so at the same time. */
#ifndef HP_STORE_INDEX_WRITER_H
#define HP_STORE_INDEX_WRITER_H

#include "store/index_file.h"
#include "store/list.h"

struct hp_new_section {
    struct hp_section_name name;
    struct hp_array *array;
    bool is_mapped;     /* The array is a mapped file. */
    bool is_expendable; /* See struct hp_section. */
};

struct hp_index_update {
    const char *path;
    uint64_t key;
    const struct hp_index_file *old; /* This is the file that the run has read. It may be empty. */
    HP_LIST(struct hp_new_section) added;
    struct hp_store *store;
    struct hp_work *work;

    /* Saving sets these. */
    uint64_t length;
    bool is_new; /* There was no index for this key. */
};

/*
 * Appends the new sections to the file at the path. Where that is no index for the key, or much of
 * it is dead, a new file takes its place. Each new array gives its memory back as soon as the file
 * has a copy of it. It fails with ENOSPC rather than take the last of the disk's space.
 */
bool hp_index_file_save(struct hp_index_update *update);

#endif
