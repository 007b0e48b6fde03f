/* Computes the sizes that the same objects would have in another VM, by laying them out again. */
#include "analysis/query.h"
#include "base/options.h"
#include "base/saturated.h"
#include "base/system.h"
#include "load/sizes/chunks.h"
#include "load/sizes/mirrors.h"
#include "load/sizes/overrides.h"
#include "load/sizes/placement.h"
#include "model/object.h"
#include "store/sort.h"

#define WIDE_POINTER 8
#define WIDE_HEADER 16       /* This is a mark word and an uncompressed class pointer. */
#define COMPRESSED_HEADER 12 /* This is a mark word and a compressed class pointer. */
#define MAX_FORECAST_BYTES (1ull << 62)

struct forecast {
    struct hprof_heap *heap;
    struct hprof_vm_layout vm;
    struct hp_layout_state *states;  /* There is one for each of sizes->classes. */
    struct hprof_forecast_row *rows; /* The first is the sum over the others. */
};

static bool choose_layout(struct forecast *forecast, const struct hprof_vm_layout *given)
{
    struct hprof_heap *heap = forecast->heap;
    struct hprof_vm_layout change;
    if (!hp_options_copy(&change, sizeof change, given))
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    if (!heap->sizes->is_hotspot || heap->sizes->pointer_size != WIDE_POINTER)
        return hp_fail(&heap->error, HPROF_ERROR_UNSUPPORTED,
                       "a forecast needs a dump of a 64-bit HotSpot, whose layout rules are known");
    /* Before JDK 15, class pointers are compressed only along with references. */
    enum hprof_field_rules rules = change.field_rules ? change.field_rules : heap->vm.field_rules;
    if (!change.header && change.reference && change.reference != heap->vm.reference &&
        rules == HPROF_FIELD_RULES_JDK8)
        change.header = change.reference == WIDE_POINTER ? WIDE_HEADER : COMPRESSED_HEADER;
    forecast->vm = heap->vm;
    return hp_change_layout(&forecast->vm, &change, &heap->error);
}

static void lay_out_again(struct forecast *forecast)
{
    const struct hp_sizes *sizes = forecast->heap->sizes;
    struct hprof_vm_layout archive = hp_archive_layout_for(sizes, &forecast->vm);
    for (size_t i = 0; i < sizes->count; i++) {
        const struct hp_sized_class *sized = &sizes->classes[i];
        if (sized->super)
            forecast->states[i] = forecast->states[sized->super - sizes->classes];
        else
            hp_layout_begin(&forecast->vm, &forecast->states[i]);
        hp_place_fields(sizes, sized->assumptions.archived ? &archive : &forecast->vm, sized,
                        &sized->assumptions, &forecast->states[i], NULL);
    }
}

/* Returns the bytes of all objects of a class by a VM's rules, where an instance has `size`. */
static double computed_bytes(const struct hprof_heap *heap, const struct hprof_vm_layout *vm,
                             const struct hp_class *cls, uint64_t size)
{
    double bytes = (double)cls->public.count * (double)size;
    if (cls->sized_singly)
        bytes += (double)hp_total_frame_bytes(heap->sizes, vm, cls);
    if (cls != heap->classes.mirror)
        return bytes;
    HP_FOR_EACH_CLASS (mirrored, heap)
        bytes += (double)hp_lay_out_statics(heap->sizes, vm, mirrored).size;
    return bytes;
}

/* The true bytes may differ from the computed ones, so only the computed change is applied. */
static uint64_t forecast_bytes(const struct forecast *forecast, const struct hp_class *cls)
{
    const struct hprof_heap *heap = forecast->heap;
    const struct hp_sized_class *sized = hp_sized_class_of(heap->sizes, cls);
    if (!sized)
        return hp_array_bytes(&forecast->vm, cls);
    const struct hp_layout_state *state = &forecast->states[sized - heap->sizes->classes];
    double bytes =
        (double)cls->public.shallow +
        computed_bytes(heap, &forecast->vm, cls, hp_layout_instance_size(&forecast->vm, state)) -
        computed_bytes(heap, &heap->vm, cls, hp_modelled_size(heap->sizes, sized));
    if (bytes < 0)
        return 0;
    return bytes < (double)MAX_FORECAST_BYTES ? (uint64_t)bytes : MAX_FORECAST_BYTES;
}

static uint64_t change_of(const struct hprof_forecast_row *row)
{
    return hp_max(row->now, row->then) - hp_min(row->now, row->then);
}

static int compare_rows(const void *left, const void *right)
{
    const struct hprof_forecast_row *a = left, *b = right;
    int order = hp_order(change_of(b), change_of(a));
    return order ? order : hp_compare_classes(hp_class_from(a->cls), hp_class_from(b->cls));
}

static bool allocate(struct forecast *forecast)
{
    struct hprof_heap *heap = forecast->heap;
    forecast->states =
        hp_backing_calloc(hp_heap_backing(heap), heap->sizes->count, sizeof *forecast->states);
    forecast->rows =
        hp_backing_calloc(hp_heap_backing(heap), heap->classes.count + 1, sizeof *forecast->rows);
    if (!forecast->states || !forecast->rows)
        return hp_no_memory(heap);
    return true;
}

static void report(struct forecast *forecast, const struct hp_query *query,
                   hprof_forecast_fn *visit, void *context)
{
    const struct hprof_heap *heap = forecast->heap;
    struct hprof_forecast_row *rows = forecast->rows;
    size_t count = 0;
    lay_out_again(forecast);
    HP_FOR_EACH_CLASS (cls, heap) {
        if (!query->chosen[cls->index] || !cls->public.count)
            continue;
        rows[++count] = (struct hprof_forecast_row){&cls->public, cls->public.shallow,
                                                    forecast_bytes(forecast, cls)};
        rows->now += rows[count].now;
        rows->then = hp_saturated_sum(rows->then, rows[count].then);
    }
    count = hp_sort_least(rows + 1, count, sizeof *rows, query->limit, compare_rows);
    for (size_t i = 0; i <= count; i++)
        if (!visit(context, &rows[i]))
            return;
}

enum hprof_status hprof_heap_forecast(struct hprof_heap *heap, const struct hprof_vm_layout *change,
                                      const struct hprof_query *given, hprof_forecast_fn *visit,
                                      void *context)
{
    struct hp_query query;
    struct forecast forecast = {.heap = heap};
    if (hp_query_begin(heap, given, &query) && choose_layout(&forecast, change) &&
        allocate(&forecast))
        report(&forecast, &query, visit, context);
    hp_backing_free(forecast.states);
    hp_backing_free(forecast.rows);
    return hp_query_end(heap, &query);
}
