/* A JVM's text, taken as its native memory, its command line and its class histogram. */
#include "fuzz/fuzz.h"
#include "fuzz/metrics.h"
#include "hprof-dump/capture/instance_sizes.h"
#include "hprof-dump/parse/histogram.h"

static struct hprof_heap *heap;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    struct hprof_heap_options options = {.size = sizeof options, .no_index = true};
    heap = hprof_heap_open("indexed.hprof", &options, &(struct hprof_error){0});
    if (!heap)
        abort();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer reply = {.bytes = (char *)data, .length = size};
    struct buffer sizes = {0};
    use_metrics(&(struct metrics){.native = reply, .command = reply});
    histogram_is_whole(span_of_buffer(&reply));
    if (!instance_sizes_from_histogram(heap, span_of_buffer(&reply), &sizes))
        abort();
    buffer_free(&sizes);
    return 0;
}
