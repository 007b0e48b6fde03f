#include "writer/frame_strings.h"

#include "writer/metadata.h"
#include "writer/stream.h"

#include <stdalign.h>

/* Declarations are short, so they still pass quickly through a small share of the buffer. */
#define STREAM_SHARE 4
#define MAX_TABLE_BYTES (4 << 20)
#define BYTES_PER_BUCKET 64
#define FNV_OFFSET_BASIS 2166136261u
#define FNV_PRIME 16777619u

/* Entries are named by their offset from the start of the table, and 0 is none. */
struct __attribute__((may_alias)) entry {
    uint64_t id;
    uint32_t next;
    char text[];
};

struct __attribute__((may_alias)) hp_frame_strings {
    uint8_t *buffer_end; /* The buffer ended here before the table was taken from it. */
    uint32_t size, used, bucket_count;
    uint32_t buckets[];
};

static uint32_t first_entry(const struct hp_frame_strings *table)
{
    size_t end = sizeof *table + table->bucket_count * sizeof *table->buckets;
    return (uint32_t)hp_align(end, alignof(struct entry));
}

static void clear(struct hp_frame_strings *table)
{
    memset(table->buckets, 0, table->bucket_count * sizeof *table->buckets);
    table->used = first_entry(table);
}

static struct hp_frame_strings *take_table(struct hprof_writer *writer)
{
    hp_flush(writer);
    size_t buffer = (size_t)(writer->end - writer->start);
    uint32_t share = (uint32_t)hp_min(buffer - buffer / STREAM_SHARE, MAX_TABLE_BYTES);
    uint8_t *start = writer->end - share;
    struct hp_frame_strings *table = (void *)(start + -(uintptr_t)start % alignof(max_align_t));
    table->buffer_end = writer->end;
    /* The size does not depend on the buffer's address, so that the dump does not either. */
    table->size = share - (uint32_t)alignof(max_align_t);
    table->bucket_count = share / BYTES_PER_BUCKET;
    clear(table);
    writer->end = start;
    return table;
}

static uint32_t *bucket_of(struct hp_frame_strings *table, const char *text)
{
    uint32_t hash = FNV_OFFSET_BASIS;
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * FNV_PRIME;
    return &table->buckets[hash % table->bucket_count];
}

static struct entry *entry_at(struct hp_frame_strings *table, uint32_t offset)
{
    return (void *)((uint8_t *)table + offset);
}

static void add_entry(struct hp_frame_strings *table, uint32_t *bucket, const char *text,
                      uint64_t id)
{
    size_t length = strlen(text) + 1;
    uint64_t size = hp_align(offsetof(struct entry, text) + length, alignof(struct entry));
    if (size > table->size - first_entry(table))
        return;
    if (size > table->size - table->used)
        clear(table);
    struct entry *entry = entry_at(table, table->used);
    entry->id = id;
    entry->next = *bucket;
    memcpy(entry->text, text, length);
    *bucket = table->used;
    table->used += (uint32_t)size;
}

uint64_t hp_write_frame_string(struct hprof_writer *writer, const char *text)
{
    if (!writer->dump->frame_strings)
        writer->dump->frame_strings = take_table(writer);
    struct hp_frame_strings *table = writer->dump->frame_strings;
    uint32_t *bucket = bucket_of(table, text);
    for (uint32_t at = *bucket; at; at = entry_at(table, at)->next)
        if (!strcmp(entry_at(table, at)->text, text))
            return entry_at(table, at)->id;
    uint64_t id = hp_write_string(writer, text);
    add_entry(table, bucket, text, id);
    return id;
}

void hp_drop_frame_strings(struct hprof_writer *writer)
{
    if (!writer->dump->frame_strings)
        return;
    writer->end = writer->dump->frame_strings->buffer_end;
    writer->dump->frame_strings = NULL;
}
