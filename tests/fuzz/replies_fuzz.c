/* A JVM's text, taken as its native memory, its command line and its class histogram. */
#include "fuzz/figures.h"
#include "fuzz/fuzz.h"
#include "hprof-dump/capture/census.h"
#include "hprof-dump/parse/histogram.h"
#include "hprof-dump/rewrite/rewrite.h"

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
    struct text reply = {.bytes = (char *)data, .length = size};
    struct id_table sizes = ID_TABLE_OF(struct exact_size);
    use_figures(&(struct figures){.native = reply, .command = reply});
    histogram_is_whole(text_span(&reply));
    if (!census_match(heap, text_span(&reply), &sizes))
        abort();
    id_table_free(&sizes);
    return 0;
}
