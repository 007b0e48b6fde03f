/*
 * The file of a saved index: tagged arrays, called *sections*, in one mapped file. It is a cache.
 * Whatever is wrong with the file or a section, the section is merely reported as absent, and its
 * owner builds it again. index_format.h describes the bytes, and index_writer.h adds to them.
 */
#ifndef HP_STORE_INDEX_FILE_H
#define HP_STORE_INDEX_FILE_H

#include "store/array.h"
#include "store/index_format.h"

struct hp_index_file {
    const uint8_t *bytes; /* It is null where there is no file. */
    uint64_t length;
    struct stat status;
    struct hp_section *sections; /* The oldest comes first. A forgotten one has the offset 0. */
    size_t section_count;
    bool has_new_checks; /* Saving would spare later runs the hashing of a large section. */
};

/*
 * Maps the file if it is the user's own and was made for `key`. Otherwise `file` stays empty, and
 * errno has the cause if a call failed.
 */
bool hp_index_file_open(struct hp_index_file *file, const char *path, uint64_t key);
/* Does the same for an open file, which the caller still has to close. */
bool hp_index_file_map(struct hp_index_file *file, int fd, uint64_t key);
void hp_index_file_close(struct hp_index_file *file);

/* An index that cannot be opened just now may hold more than this run builds, so it must stay. */
bool hp_is_temporary_failure(int cause);

/* Returns the section with this tag, whatever its version, or null. */
struct hp_section *hp_index_file_find(const struct hp_index_file *file, uint64_t tag);

/* Lends out a section after checking it. A section that fails the check is forgotten. */
bool hp_index_file_borrow(struct hp_index_file *file, struct hp_section_name name,
                          struct hp_work *work, struct hp_array *array);

#endif
