/*
 * A dump, through to the output of a command. The header's time picks the command and an id, so a
 * finding is an ordinary file: `hprof-stat` or `hprof-dump` fails on it in the same way.
 */
#include "base/bytes.h"
#include "fuzz/commands.h"
#include "fuzz/fuzz.h"

#include <hprof/heap.h>
#include <stdlib.h>

#define ID_AT 26
#define COMMAND_AT 30

/* A mapped file ends in a page of slack. Here the sanitizer sees the first byte too many. */
static void read_in_place(const uint8_t *data, size_t size)
{
    struct hprof_heap_options options = {sizeof options, .threads = 1, .memory = 1 << 30};
    struct hprof_heap *heap = hprof_heap_open_memory(data, size, &options, NULL);
    if (!heap)
        return;
    const struct hprof_reachability *reachability;
    if (!hprof_heap_reachability(heap, &reachability) &&
        reachability->reachable_bytes > hprof_heap_summary(heap)->bytes)
        abort();
    struct hprof_cursor *cursor = hprof_cursor_open(hprof_heap_reader(heap));
    while (hprof_cursor_next(cursor))
        continue;
    hprof_cursor_close(cursor);
    hprof_heap_close(heap);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t choice = size > COMMAND_AT ? data[COMMAND_AT] % (command_line_count + 1) : 0;
    if (!choice) {
        read_in_place(data, size);
        return 0;
    }
    const char *line = command_lines[choice - 1];
    run_command(line, as_file(data, size), hp_load32(data + ID_AT),
                strstr(line, " print ") ? "--threads 1" : "--threads 1 --memory 1G");
    return 0;
}
