/* Our metadata. The first byte picks a command, and each line is a record before a fixed heap. */
#include "base/bytes.h"
#include "base/format.h"
#include "fuzz/commands.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>

#define HEADER 31
#define PREFIX_LENGTH (sizeof HP_METADATA_PREFIX - 1)

static uint8_t *heap;
static size_t heap_length;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    heap = read_file("without-metadata.hprof", &heap_length);
    return 0;
}

static uint8_t *put_record(uint8_t *out, uint64_t id, const uint8_t *text, size_t length)
{
    *out++ = HP_TAG_UTF8;
    out = hp_store64(hp_store32(hp_store32(out, 0), 8 + PREFIX_LENGTH + length), id);
    return mempcpy(mempcpy(out, HP_METADATA_PREFIX, PREFIX_LENGTH), text, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *dump = size ? malloc(heap_length + size * (18 + PREFIX_LENGTH)) : NULL;
    if (!dump)
        return 0;
    uint8_t *out = mempcpy(dump, heap, HEADER);
    for (size_t at = 1, length; at < size; at += length + 1) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        length = end ? (size_t)(end - data) - at : size - at;
        out = put_record(out, 1000 + at, data + at, length);
    }
    out = mempcpy(out, heap + HEADER, heap_length - HEADER);
    run_command(command_lines[data[0] % command_line_count], as_file(dump, (size_t)(out - dump)),
                0x2000, "--threads 1");
    free(dump);
    return 0;
}
