/*
 * The layout of an index file, and how its bytes are checked.
 *
 * The file begins with a short header, which points to the *directory*, a list of sections. Apart
 * from the header, no byte of the file is ever overwritten. A run that has more to save appends its
 * sections and a new directory, and writes the header last. So a reader needs no lock, and a run
 * that is killed leaves only dead bytes behind. All numbers are in the byte order of the machine,
 * so on another kind the header fails its hash.
 *
 * Each section has a hash, but a command that reads a few pages cannot afford to hash them all.
 * The writer therefore *seals* the file: it records a moment in the header, and makes that the
 * file's modification time. Writing to the file or copying it breaks the seal. So does a restart of
 * the machine, which may have lost pages that were not yet on the disk. While the seal holds, a
 * large section that the directory marks as checked is not hashed again.
 */
#ifndef HP_STORE_INDEX_FORMAT_H
#define HP_STORE_INDEX_FORMAT_H

#include "base/work.h"

#include <sys/stat.h>

/* A section of this size begins at a page, and is covered by the seal. */
#define HP_LARGE_SECTION (256 << 10)
#define HP_MAX_SECTIONS 1024

struct hp_section_name {
    uint64_t tag;     /* A file has at most one section with each tag. */
    uint32_t version; /* A section of another version counts as absent. */
};

struct hp_section {
    uint64_t tag;
    uint32_t version;
    uint16_t is_checked;    /* Its bytes were seen to match its hash. */
    uint16_t is_expendable; /* The oldest of such sections give way when there are too many. */
    uint64_t offset, bytes, hash;
};

struct hp_index_header {
    char magic[16];
    uint64_t key;
    uint64_t directory_offset, section_count, directory_hash;
    struct hp_seal {
        uint64_t inode;
        int64_t time, boot_time; /* Both are nanoseconds since the epoch. */
    } seal;
    uint64_t hash;
};

/* Completes the header and writes it with a new seal. On failure errno has the cause. */
bool hp_index_header_write(int fd, struct hp_index_header *header);
/* Returns whether the header is intact and was made for `key`. */
bool hp_index_header_read(int fd, uint64_t key, struct hp_index_header *header);
bool hp_seal_holds(const struct hp_seal *seal, const struct stat *status);
/* Whether the two show the same file, with no change in between. */
bool hp_is_unchanged(const struct stat *before, const struct stat *after);

uint64_t hp_hash_directory(const struct hp_section *sections, uint64_t count);

/* One pass over the bytes of a section, on all threads. It hashes them, and may copy them. */
struct hp_section_pass {
    struct hp_work *work;
    const uint8_t *data;
    const struct hp_section *section;
    bool is_mapped; /* The data is a mapped file, whose pages need not stay resident. */
    int out;        /* The copy goes to the section's offset in this file, unless it is -1. */
    const char *out_path;
    atomic_uint_least64_t hash;
};

bool hp_section_pass_run(struct hp_section_pass *pass);

#endif
