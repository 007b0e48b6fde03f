/* Compares the native memory or the counters of two heaps. Figures are matched by name. */
#include "analysis/query.h"
#include "java/counters.h"

struct figure {
    struct hprof_figure_change change;
    size_t position; /* The figures of the earlier heap have the lower positions. */
};

enum figure_source {
    NATIVE_MEMORY,
    COUNTERS,
};

struct figures {
    struct hprof_heap *after; /* It receives the error, whichever heap that arose in. */
    bool reading_after;
    struct hp_arena arena;
    HP_LIST(struct figure) list;
};

static bool is_clock(const char *name)
{
    static const char *const suffixes[] = {HP_CLOCK_COUNTER_SUFFIXES};
    const char *end = strrchr(name, '\0');
    for (size_t i = 0; i < HP_COUNT(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if ((size_t)(end - name) >= length && !strcmp(end - length, suffixes[i]))
            return true;
    }
    return false;
}

static bool add_figure(struct figures *figures, const char *name, const char *unit, int64_t value)
{
    char *copy = hp_arena_take(&figures->arena, strlen(name) + (unit ? strlen(unit) : 0) + 2);
    if (!copy)
        return hp_no_memory(figures->after);
    char *unit_copy = stpcpy(copy, name) + 1;
    if (unit)
        stpcpy(unit_copy, unit);
    struct figure figure = {
        .change = {.name = copy, .unit = unit ? unit_copy : NULL, .is_clock = is_clock(name)},
        .position = figures->list.count};
    if (figures->reading_after) {
        figure.change.has_after = true;
        figure.change.after = value;
    } else {
        figure.change.has_before = true;
        figure.change.before = value;
    }
    return HP_PUSH(&figures->list, figure) || hp_no_memory(figures->after);
}

static bool add_native(void *context, const struct hprof_native_row *row)
{
    if (row->committed > INT64_MAX)
        return true;
    return add_figure(context, row->name, "bytes", (int64_t)row->committed);
}

static bool add_counter(void *context, const struct hprof_counter_row *row)
{
    return add_figure(context, row->name, row->unit, row->value);
}

static bool read_figures(struct figures *figures, struct hprof_heap *heap,
                         enum figure_source source)
{
    enum hprof_status status = source == NATIVE_MEMORY
                                   ? hprof_heap_native(heap, add_native, figures)
                                   : hprof_heap_counters(heap, add_counter, figures);
    if (status)
        figures->after->error = heap->error;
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

/* A figure that only one heap has is sorted last. */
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

/* Merges each figure of the later heap into the earlier one with the same name. */
static void merge_pairs(struct figures *figures)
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

static bool find_changes(struct figures *figures, struct hprof_heap *before,
                         enum figure_source source)
{
    if (!read_figures(figures, before, source))
        return false;
    figures->reading_after = true;
    if (!read_figures(figures, figures->after, source))
        return false;
    merge_pairs(figures);
    if (source == NATIVE_MEMORY)
        HP_SORT(&figures->list, by_growth);
    return true;
}

static enum hprof_status compare_figures(struct hprof_heap *before, struct hprof_heap *after,
                                         enum figure_source source, hprof_figure_change_fn *visit,
                                         void *context)
{
    struct figures figures = {.after = after};
    hp_query_reset(after);
    if (find_changes(&figures, before, source))
        for (size_t i = 0; i < figures.list.count; i++)
            if (!visit(context, &figures.list.items[i].change))
                break;
    free(figures.list.items);
    hp_arena_free(&figures.arena);
    return after->error.status;
}

enum hprof_status hprof_heap_diff_native(struct hprof_heap *before, struct hprof_heap *after,
                                         hprof_figure_change_fn *visit, void *context)
{
    return compare_figures(before, after, NATIVE_MEMORY, visit, context);
}

enum hprof_status hprof_heap_diff_counters(struct hprof_heap *before, struct hprof_heap *after,
                                           hprof_figure_change_fn *visit, void *context)
{
    return compare_figures(before, after, COUNTERS, visit, context);
}
