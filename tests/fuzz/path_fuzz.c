/* Paths such as App.CACHE["key"], from the top of a fixed heap and from one of its objects. */
#include "fuzz/fuzz.h"

#include <hprof/heap.h>
#include <stdlib.h>
#include <string.h>

#define OBJECT_ID 0x1100

static struct hprof_heap *heap;
static struct hprof_handle object;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    heap = hprof_heap_open("jvm.hprof", NULL, NULL);
    if (!heap || hprof_heap_find_object(heap, OBJECT_ID, &object, NULL))
        abort();
    return 0;
}

/* A success has a value, and a failure has a message instead. */
static void check(enum hprof_status status, const struct hprof_datum *value,
                  const struct hprof_error *error)
{
    if (status ? value->type || error->status != status || !*error->message : !value->type)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    struct hprof_datum value;
    struct hprof_error error = {0};
    check(hprof_heap_resolve(heap, text, &value, &error), &value, &error);
    check(hprof_object_resolve(object, text, &value, &error), &value, &error);
    free(text);
    return 0;
}
