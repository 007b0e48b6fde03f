#include "hprof-dump/parse/perfdata.h"

#include <string.h>

/*
 * Lookups are linear, so the number of entries is limited. A JVM creates a few hundred of its own,
 * and they come first.
 */
#define ENTRY_LIMIT 4096

#define MAGIC "\xca\xfe\xc0\xc0"
#define SUPPORTED_MAJOR_VERSION 2

enum prologue_offset {
    PROLOGUE_BYTE_ORDER = 4,
    PROLOGUE_MAJOR_VERSION = 5,
    PROLOGUE_ACCESSIBLE = 7,
    PROLOGUE_FIRST_ENTRY = 24,
    PROLOGUE_ENTRY_COUNT = 28,
    PROLOGUE_SIZE = 32,
};

enum entry_offset {
    ENTRY_LENGTH = 0,
    ENTRY_NAME = 4,
    ENTRY_VECTOR_LENGTH = 8,
    ENTRY_TYPE = 12,
    ENTRY_UNIT = 14,
    ENTRY_DATA = 16,
    ENTRY_HEADER_SIZE = 20,
};

static uint64_t load(const struct perf_cursor *cursor, const char *at, unsigned width)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < width; i++)
        value = value << 8 | (uint8_t)at[cursor->little_endian ? width - 1 - i : i];
    return value;
}

static uint32_t load32(const struct perf_cursor *cursor, const char *at)
{
    return (uint32_t)load(cursor, at, 4);
}

static struct span up_to_nul(const char *at, size_t capacity)
{
    return (struct span){at, strnlen(at, capacity)};
}

void perfdata_begin(struct perf_cursor *cursor, struct span file)
{
    *cursor = (struct perf_cursor){.file = file};
    if (!span_starts(file, MAGIC) || file.length < PROLOGUE_SIZE)
        return;
    if (file.at[PROLOGUE_MAJOR_VERSION] != SUPPORTED_MAJOR_VERSION || !file.at[PROLOGUE_ACCESSIBLE])
        return;
    cursor->little_endian = file.at[PROLOGUE_BYTE_ORDER];
    cursor->offset = load32(cursor, file.at + PROLOGUE_FIRST_ENTRY);
    uint32_t count = load32(cursor, file.at + PROLOGUE_ENTRY_COUNT);
    cursor->remaining = count < ENTRY_LIMIT ? count : ENTRY_LIMIT;
}

static bool take_entry(struct perf_cursor *cursor, struct span *bytes)
{
    if (!cursor->remaining || (uint64_t)cursor->offset + ENTRY_HEADER_SIZE > cursor->file.length)
        return false;
    const char *at = cursor->file.at + cursor->offset;
    uint32_t length = load32(cursor, at + ENTRY_LENGTH);
    if (length < ENTRY_HEADER_SIZE || length > cursor->file.length - cursor->offset)
        return false;
    *bytes = (struct span){at, length};
    cursor->offset += length;
    cursor->remaining--;
    return true;
}

bool perfdata_next(struct perf_cursor *cursor, struct perf_entry *entry)
{
    for (struct span bytes; take_entry(cursor, &bytes);) {
        uint32_t name = load32(cursor, bytes.at + ENTRY_NAME);
        uint32_t data = load32(cursor, bytes.at + ENTRY_DATA);
        uint32_t elements = load32(cursor, bytes.at + ENTRY_VECTOR_LENGTH);
        bool is_number = bytes.at[ENTRY_TYPE] == 'J' && !elements;
        bool is_text = bytes.at[ENTRY_TYPE] == 'B' && elements;
        if (!is_number && !is_text)
            continue;
        if (name >= bytes.length || (uint64_t)data + (is_text ? elements : 8) > bytes.length)
            break;
        *entry = (struct perf_entry){
            .name = up_to_nul(bytes.at + name, bytes.length - name),
            .unit = (uint8_t)bytes.at[ENTRY_UNIT],
            .is_text = is_text,
            .number = is_number ? (int64_t)load(cursor, bytes.at + data, 8) : 0,
            .text = up_to_nul(bytes.at + data, elements),
        };
        return true;
    }
    cursor->remaining = 0;
    return false;
}

bool perfdata_find(struct span file, const char *name, struct perf_entry *entry)
{
    struct perf_cursor cursor;
    perfdata_begin(&cursor, file);
    while (perfdata_next(&cursor, entry))
        if (span_equals(entry->name, name))
            return true;
    return false;
}
