/*
 * Breaks the heap's bytes down into headers, fields, padding and so on. All of it follows from the
 * counts of each class, so no object is read.
 */
#include "analysis/query.h"
#include "base/system.h"
#include "load/sizes/mirrors.h"
#include "load/sizes/parts.h"
#include "store/sort.h"

#define PART_KINDS (HPROF_PART_UNEXPLAINED + 1)

struct breakdown {
    const struct hp_class *cls; /* It is null for the sum over all classes. */
    uint64_t total, lost, bytes[PART_KINDS];
};

static bool add_part(void *context, const struct hprof_part *part)
{
    ((uint64_t *)context)[part->kind] += part->size;
    return true;
}

static void add_objects(struct breakdown *breakdown, const uint64_t per_object[PART_KINDS],
                        uint64_t count)
{
    for (unsigned kind = 0; kind < PART_KINDS; kind++)
        breakdown->bytes[kind] += per_object[kind] * count;
}

static void add_arrays(struct breakdown *breakdown, uint64_t per_object[PART_KINDS])
{
    const struct hp_class *cls = breakdown->cls;
    enum hprof_part_kind elements = cls->public.element_type == HPROF_TYPE_OBJECT
                                        ? HPROF_PART_REFERENCE
                                        : HPROF_PART_ARRAY_DATA;
    breakdown->bytes[elements] = per_object[elements] * cls->elements;
    per_object[elements] = 0;
    add_objects(breakdown, per_object, cls->objects - cls->inline_objects);
    breakdown->bytes[HPROF_PART_ALIGNMENT] = breakdown->total - breakdown->bytes[elements] -
                                             breakdown->bytes[HPROF_PART_HEADER] -
                                             breakdown->bytes[HPROF_PART_GAP];
}

/* Adds the class objects with their statics, and returns how many bytes they take. */
static uint64_t add_mirrors(const struct hprof_heap *heap, struct breakdown *breakdown,
                            const uint64_t per_object[PART_KINDS])
{
    uint64_t base = heap->classes.mirror->public.instance_size, all = 0;
    HP_FOR_EACH_CLASS (cls, heap) {
        uint64_t rest = hprof_heap_mirror_size(heap, &cls->public);
        struct hp_statics statics = hp_lay_out_statics(heap->sizes, &heap->vm, cls);
        all += rest;
        if (rest && rest >= base + statics.size && heap->dialect != HP_DIALECT_RUNTIME) {
            add_objects(breakdown, per_object, 1);
            breakdown->bytes[HPROF_PART_PRIMITIVE] += statics.primitives;
            breakdown->bytes[HPROF_PART_REFERENCE] += statics.references;
            breakdown->bytes[HPROF_PART_ALIGNMENT] +=
                statics.size - statics.primitives - statics.references;
            rest -= base + statics.size;
        }
        breakdown->bytes[HPROF_PART_UNEXPLAINED] += rest;
    }
    return all;
}

/* Bytes beyond the class's instance size are stack frames, or the tails of a runtime's objects. */
static void add_instances(const struct hprof_heap *heap, struct breakdown *breakdown,
                          const uint64_t per_object[PART_KINDS])
{
    const struct hp_class *cls = breakdown->cls;
    uint64_t bytes = breakdown->total, size = cls->public.instance_size;
    if (cls == heap->classes.mirror)
        bytes -= add_mirrors(heap, breakdown, per_object);
    if (size && bytes / size < cls->objects) {
        breakdown->bytes[HPROF_PART_UNEXPLAINED] += bytes;
        return;
    }
    add_objects(breakdown, per_object, cls->objects);
    breakdown->bytes[HPROF_PART_ARRAY_DATA] += bytes - size * cls->objects;
}

static bool break_down_class(const struct hprof_heap *heap, const struct hp_class *cls,
                             struct breakdown *breakdown)
{
    uint64_t per_object[PART_KINDS] = {0};
    *breakdown = (struct breakdown){cls, .total = cls->public.shallow};
    /* A small file can declare billions of fields, so those that no instance has are not placed. */
    if (!cls->public.element_type && cls->objects && cls->packed > cls->longest)
        per_object[HPROF_PART_UNEXPLAINED] = cls->public.instance_size;
    else if (!hp_each_part(heap->sizes, cls, add_part, per_object))
        return false;
    if (cls->public.element_type)
        add_arrays(breakdown, per_object);
    else
        add_instances(heap, breakdown, per_object);
    breakdown->lost = breakdown->bytes[HPROF_PART_GAP] + breakdown->bytes[HPROF_PART_CONTENDED] +
                      breakdown->bytes[HPROF_PART_ALIGNMENT];
    return true;
}

static int compare_breakdowns(const void *left, const void *right)
{
    const struct breakdown *a = left, *b = right;
    int order = hp_order(b->lost, a->lost);
    return order ? order : hp_compare_classes(a->cls, b->cls);
}

/* The first of the breakdowns receives the sum over the others. */
static void report(const struct hprof_heap *heap, const struct hp_query *query,
                   struct breakdown *breakdowns, hprof_ledger_fn *visit, void *context)
{
    size_t count = 0;
    HP_FOR_EACH_CLASS (cls, heap) {
        if (!query->chosen[cls->index] || !cls->public.count)
            continue;
        struct breakdown *breakdown = &breakdowns[++count];
        if (!break_down_class(heap, cls, breakdown))
            return;
        add_objects(breakdowns, breakdown->bytes, 1);
        breakdowns->total += breakdown->total;
        breakdowns->lost += breakdown->lost;
    }
    count =
        hp_sort_least(breakdowns + 1, count, sizeof *breakdowns, query->limit, compare_breakdowns);
    for (size_t i = 0; i <= count; i++) {
        const struct breakdown *breakdown = &breakdowns[i];
        struct hprof_ledger_row row = {breakdown->cls ? &breakdown->cls->public : NULL,
                                       breakdown->total, breakdown->lost, PART_KINDS,
                                       breakdown->bytes};
        if (!visit(context, &row))
            return;
    }
}

enum hprof_status hprof_heap_ledger(struct hprof_heap *heap, const struct hprof_query *given,
                                    hprof_ledger_fn *visit, void *context)
{
    struct hp_query query;
    if (!hp_query_begin(heap, given, &query))
        return hp_query_end(heap, &query);
    struct breakdown *breakdowns =
        hp_backing_calloc(hp_heap_backing(heap), heap->classes.count + 1, sizeof *breakdowns);
    if (breakdowns)
        report(heap, &query, breakdowns, visit, context);
    else
        (void)hp_no_memory(heap);
    hp_backing_free(breakdowns);
    return hp_query_end(heap, &query);
}
