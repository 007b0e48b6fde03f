/*
 * The file of a saved index: tagged arrays, called *sections*, in one mapped file. It is a cache.
 * Whatever is wrong with the file or a section, the section is merely reported as absent, and its
 * owner builds it again.
 */
#ifndef HP_STORE_INDEX_FILE_H
#define HP_STORE_INDEX_FILE_H

#include "store/array.h"

#define HP_MAX_SECTIONS 96

struct hp_section_name {
    uint32_t tag;     /* A file has at most one section with each tag. */
    uint32_t version; /* A section of another version counts as absent. */
};

struct hp_section {
    struct hp_section_name name;
    uint64_t offset; /* It is 0 for an unused entry. */
    uint64_t bytes, hash;
};

struct hp_index_file {
    const uint8_t *bytes; /* It is null where there is no file. */
    uint64_t length;
    struct hp_section sections[HP_MAX_SECTIONS];
};

/* Maps the file if it is the user's own and was made for `key`. Otherwise `file` stays empty. */
bool hp_index_file_open(struct hp_index_file *file, const char *path, uint64_t key);
void hp_index_file_close(struct hp_index_file *file);

/* Lends out a section after checking its hash. A section that fails the check is forgotten. */
bool hp_index_file_borrow(struct hp_index_file *file, struct hp_section_name name,
                          struct hp_work *work, struct hp_array *array);

/* The arrays to save, of which there are at most HP_MAX_SECTIONS. */
struct hp_new_sections {
    struct hp_new_section {
        struct hp_section_name name;
        struct hp_array *array;
    } items[HP_MAX_SECTIONS];
    unsigned count;
};

/*
 * Writes the file anew and renames it into place. The sections of `old` that are not replaced are
 * carried over. Each new array gives its memory back as soon as the file has a copy of it.
 */
bool hp_index_file_save(const char *path, uint64_t key, const struct hp_index_file *old,
                        const struct hp_new_sections *added, struct hp_store *store,
                        struct hp_work *work);

#endif
