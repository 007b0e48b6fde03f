/* Lists the JVM's system properties, and names its version and its main class. */
#include "java/properties.h"
#include "analysis/query.h"
#include "base/system.h"
#include "index/offsets.h"

#include <hprof/heap/values.h>

#define NAME_SIZE 1024
#define VALUE_SIZE (1 << 20)

struct listed_property {
    struct hp_property property;
    uint64_t position;
};

/* Names are compared as they are reported, so a long one costs no more than its start. */
static int compare_names(const struct listed_property *a, const struct listed_property *b)
{
    char first[NAME_SIZE], second[NAME_SIZE];
    hp_string_text(&a->property.name, first, sizeof first);
    hp_string_text(&b->property.name, second, sizeof second);
    return strcmp(first, second);
}

static int compare_properties(const void *left, const void *right)
{
    const struct listed_property *a = left, *b = right;
    int order = compare_names(a, b);
    return order ? order : hp_order(a->position, b->position);
}

/* Returns the number of properties, and stores them unless `list` is null. */
static size_t collect(const struct hprof_heap *heap, struct listed_property *list)
{
    struct hp_property_cursor cursor;
    hp_properties_begin(&cursor, heap);
    size_t count = 0;
    /* Each entry is an object, so any more would come from links that form a cycle. */
    for (struct hp_property next; count < heap->ids.nodes && hp_properties_next(&cursor, &next);) {
        if (list)
            list[count] = (struct listed_property){next, count};
        count++;
    }
    return count;
}

static void visit_sorted(struct listed_property *list, size_t count, char *value,
                         hprof_property_fn *visit, void *context)
{
    qsort(list, count, sizeof *list, compare_properties);
    for (size_t i = 0; i < count; i++) {
        if (i && !compare_names(&list[i - 1], &list[i]))
            continue;
        char name[NAME_SIZE];
        hp_string_text(&list[i].property.name, name, sizeof name);
        hp_string_text(&list[i].property.value, value, VALUE_SIZE);
        if (!visit(context, &(struct hprof_property){name, value}))
            return;
    }
}

enum hprof_status hprof_heap_properties(struct hprof_heap *heap, hprof_property_fn *visit,
                                        void *context)
{
    hp_query_reset(heap);
    if (!hp_index_require(heap, &hp_offsets_part))
        return heap->error.status;
    struct listed_property *list = hp_calloc(collect(heap, NULL) + 1, sizeof *list);
    char *value = list ? hp_malloc(VALUE_SIZE) : NULL;
    if (value)
        visit_sorted(list, collect(heap, list), value, visit, context);
    else
        (void)hp_no_memory(heap);
    free(value);
    free(list);
    return heap->error.status;
}

enum hprof_status hprof_heap_program(struct hprof_heap *heap, hprof_property_fn *visit,
                                     void *context)
{
    hp_query_reset(heap);
    if (!hp_index_require(heap, &hp_offsets_part))
        return heap->error.status;
    char text[NAME_SIZE];
    if (hp_java_version(heap, text, sizeof text) &&
        !visit(context, &(struct hprof_property){"java_version", text}))
        return HPROF_OK;
    if (hp_main_class(heap, text, sizeof text))
        visit(context, &(struct hprof_property){"main_class", text});
    return HPROF_OK;
}
