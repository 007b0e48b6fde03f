/* What find searches for, in a fixed heap. The first byte has the options. */
#include "fuzz/fuzz.h"

#include <hprof/heap.h>
#include <stdlib.h>
#include <string.h>

static struct hprof_heap *heap;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    struct hprof_heap_options options = {sizeof options, .threads = 1};
    heap = hprof_heap_open("jvm.hprof", &options, NULL);
    if (!heap)
        abort();
    return 0;
}

/* Each row must be counted in the total, and the total must be reached. */
static bool count_down(void *context, const struct hprof_hit *hit)
{
    uint64_t *left = context;
    *left = (*left ? *left : hit->total) - 1;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = size ? strndup((const char *)data + 1, size - 1) : NULL;
    if (!text)
        return 0;
    struct hprof_find_query query = {sizeof query, text, .regex = data[0] & 1,
                                     .ignore_case = data[0] & 2};
    uint64_t left = 0;
    enum hprof_status status = hprof_heap_find(heap, &query, count_down, &left);
    if (left || (status && status != HPROF_ERROR_MISUSE))
        abort();
    free(text);
    return 0;
}
