/* The mapped bytes of the dump, and where its records of each kind lie. */
#ifndef HP_MODEL_FILE_H
#define HP_MODEL_FILE_H

#include "reader/reader.h"
#include "reader/subrecord.h"
#include "store/list.h"

/*
 * A stretch of heap records that one thread reads as one task. Sub-records lie from `begin` to
 * `segment_end`, and whole segments follow from there to `end`.
 */
struct hp_span {
    uint64_t begin, segment_end, end;
};

/* The offsets of some records, in file order. */
struct hp_offsets {
    const uint64_t *items;
    size_t count;
};

struct hp_file {
    struct hprof_reader *reader;
    const uint8_t *bytes;
    unsigned id_size;
    enum hprof_encoding utf16; /* Strings that keep UTF-16 in a byte array use this byte order. */
    bool redacted;             /* Primitives were zeroed, so they must not be shown as values. */

    /* The walk over the top-level records finds these. */
    HP_LIST(struct hp_span) segments; /* Short neighbours are joined into one span. */
    HP_LIST(uint64_t) stack_records;  /* These are FRAME, TRACE and START_THREAD records. */
    uint64_t heap_bytes;              /* This is the length of the chosen dump's segments. */
    uint64_t tags;                    /* Each top-level tag that occurs has its bit set. */

    /* The scan of the sub-records finds these. */
    const struct hp_span *tasks; /* These are the segments again, in spans of even size. */
    size_t task_count;
    struct hp_offsets root_records;
    struct hp_offsets chunk_records; /* These are the instances of StackChunk. */
    uint64_t first_bad_record;       /* It is HPROF_ABSENT where every sub-record is whole. */
    uint64_t id_bits;                /* This is the OR of the ids of all but class objects. */
    uint64_t tail_references;        /* So many references lie in helper arrays. */
};

/* Returns the size of a task. With smaller tasks, threads would contend for the page tables. */
static inline uint64_t hp_span_bytes(const struct hp_file *file)
{
    return hp_min(hp_max(file->reader->source.length / 64, 64 << 10), 8 << 20);
}

/*
 * The file is divided into 64 equal *regions*, so that a pass over a few classes can skip those
 * that have none of their objects. This returns a bit for each region that a span touches.
 */
static inline uint64_t hp_span_regions(const struct hp_file *file, const struct hp_span *span)
{
    uint64_t size = file->reader->source.length / 64 + 1;
    return UINT64_MAX << span->begin / size & UINT64_MAX >> (63 - span->end / size);
}

/* Moves a span on to its next segment. Returns false where it has none. */
HP_INLINE bool hp_span_advance(struct hp_span *span, const uint8_t *bytes)
{
    if (span->end - span->segment_end < HP_RECORD_HEADER)
        return false;
    span->begin = span->segment_end + HP_RECORD_HEADER;
    span->segment_end = hp_min(span->begin + hp_load32(bytes + span->segment_end + 5), span->end);
    return true;
}

static inline bool hp_has_android_version(const struct hp_file *file)
{
    return !strcmp(file->reader->info.version, "JAVA PROFILE 1.0.3");
}

#endif
