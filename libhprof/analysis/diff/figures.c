/* Growth of native memory and counters. */
#include "analysis/query.h"

struct figure {
    struct hprof_figure_change change;
    size_t position;
};

struct figures {
    struct hprof_heap *after;
    bool reading_after;
    struct hp_arena arena;
    HP_LIST(struct figure) list;
};

static bool add_figure(struct figures *figures, const char *name, const char *unit, int64_t value)
{
    char *copy = hp_arena_take(&figures->arena, strlen(name) + (unit ? strlen(unit) : 0) + 2);
    if (!copy)
        return hp_no_memory(figures->after);
    char *unit_copy = stpcpy(copy, name) + 1;
    if (unit)
        stpcpy(unit_copy, unit);
    bool after = figures->reading_after;
    struct hprof_figure_change change = {copy,  unit ? unit_copy : NULL, !after,
                                         after, after ? 0 : value,       after ? value : 0};
    return HP_PUSH(&figures->list, (struct figure){change, figures->list.count}) ||
           hp_no_memory(figures->after);
}

static bool add_native(void *context, const struct hprof_native_row *row)
{
    return row->committed > INT64_MAX ||
           add_figure(context, row->name, "bytes", (int64_t)row->committed);
}

static bool add_counter(void *context, const struct hprof_counter_row *row)
{
    return add_figure(context, row->name, row->unit, row->value);
}

static bool read_figures(struct figures *figures, struct hprof_heap *heap, bool native)
{
    enum hprof_status status = native ? hprof_heap_native(heap, add_native, figures)
                                      : hprof_heap_counters(heap, add_counter, figures);
    if (status)
        figures->after->error = heap->error;
    figures->reading_after = true;
    return !figures->after->error.status;
}

/* Figures in different units cannot be compared, and stay apart. */
static int compare_names(const struct hprof_figure_change *a, const struct hprof_figure_change *b)
{
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->unit ? a->unit : "", b->unit ? b->unit : "");
}

static int by_name(const void *left, const void *right)
{
    const struct figure *a = left, *b = right;
    int order = compare_names(&a->change, &b->change);
    return order ? order : hp_order(a->position, b->position);
}

static int64_t growth(const struct figure *figure)
{
    const struct hprof_figure_change *change = &figure->change;
    return change->has_before && change->has_after ? change->after - change->before : INT64_MIN;
}

static int by_growth(const void *left, const void *right)
{
    int64_t a = growth(left), b = growth(right);
    return a == b ? by_name(left, right) : a < b ? 1 : -1;
}

static void pair_up(struct figures *figures)
{
    struct figure *items = figures->list.items;
    size_t kept = 0;
    HP_SORT(&figures->list, by_name);
    for (size_t i = 0; i < figures->list.count; i++) {
        struct hprof_figure_change *last = kept ? &items[kept - 1].change : NULL;
        if (last && !last->has_after && items[i].change.has_after &&
            !compare_names(last, &items[i].change)) {
            last->has_after = true;
            last->after = items[i].change.after;
        } else {
            items[kept++] = items[i];
        }
    }
    figures->list.count = kept;
}

static enum hprof_status compare_figures(struct hprof_heap *before, struct hprof_heap *after,
                                         bool native, hprof_figure_change_fn *visit, void *context)
{
    struct figures figures = {.after = after};
    hp_query_reset(after);
    if (read_figures(&figures, before, native) && read_figures(&figures, after, native)) {
        pair_up(&figures);
        if (native)
            HP_SORT(&figures.list, by_growth);
        for (size_t i = 0; i < figures.list.count && visit(context, &figures.list.items[i].change);)
            i++;
    }
    free(figures.list.items);
    hp_arena_free(&figures.arena);
    return after->error.status;
}

enum hprof_status hprof_heap_diff_native(struct hprof_heap *before, struct hprof_heap *after,
                                         hprof_figure_change_fn *visit, void *context)
{
    return compare_figures(before, after, true, visit, context);
}

enum hprof_status hprof_heap_diff_counters(struct hprof_heap *before, struct hprof_heap *after,
                                           hprof_figure_change_fn *visit, void *context)
{
    return compare_figures(before, after, false, visit, context);
}
