/* The bytes of a dump as one range of memory. */
#ifndef HP_READER_SOURCE_H
#define HP_READER_SOURCE_H

#include "base/error.h"

/* This limit ensures that the sum of all sizes in a dump cannot overflow. */
#define HP_MAX_DUMP_BYTES (1ull << 42)
/* A sequential scan releases the pages that it has passed after this many bytes. */
#define HP_RELEASE_STEP (16 << 20)

/* The bytes are a mapped file, or belong to the caller if `fd` is -1. */
struct hp_source {
    const uint8_t *bytes;
    uint64_t length;
    int fd;
    bool is_lent; /* The bytes are part of a file that someone else has mapped. */
};

/* Closes the previous source and maps `fd` in its place. The source owns `fd`, even on failure. */
bool hp_source_map(struct hp_source *source, int fd, struct hprof_error *error);
void hp_source_close(struct hp_source *source);

/* Releases the mapped pages of a range that will not be needed soon. They stay readable. */
void hp_source_release(const struct hp_source *source, uint64_t from, uint64_t to);

/* For a scan that has reached `offset`: releases the pages since `*released` now and then. */
static inline void hp_source_release_passed(const struct hp_source *source, uint64_t *released,
                                            uint64_t offset)
{
    if (offset - *released > HP_RELEASE_STEP) {
        hp_source_release(source, *released, offset);
        *released = offset;
    }
}

#endif
