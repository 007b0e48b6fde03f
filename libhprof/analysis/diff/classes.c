/*
 * Compares two heaps class by class. Ids and generated names differ from run to run, so classes are
 * matched by their stable names, and all classes with one such name share a row.
 */
#include "analysis/histogram.h"
#include "analysis/query.h"
#include "base/system.h"
#include "java/class_names.h"
#include "store/sort.h"

enum side {
    BEFORE,
    AFTER,
    SIDES
};

/* A class of either heap. */
struct member {
    const char *name; /* This is its stable name. */
    const struct hp_class *cls;
    enum side side;
    bool chosen;
};

struct diff {
    struct hprof_heap *heaps[SIDES];
    struct hp_query queries[SIDES];
    /* These are indexed by class. The first class of each name has the bytes of all of them. */
    uint64_t *retained[SIDES];
    struct hp_arena arena;
    HP_BACKED_LIST(struct member) members;
    HP_BACKED_LIST(struct hprof_class_change) rows;
};

static bool list_members(struct diff *diff, enum side side, bool matched)
{
    struct hprof_heap *heap = diff->heaps[side];
    HP_FOR_EACH_CLASS (cls, heap) {
        char *name = hp_arena_take(&diff->arena, strlen(cls->public.name) + 1);
        if (!name)
            return hp_no_memory(heap);
        hp_stable_class_name(cls->public.name, name);
        struct member member = {name, cls, side, matched && diff->queries[side].chosen[cls->index]};
        if (!HP_BACKED_PUSH(hp_heap_backing(diff->heaps[AFTER]), &diff->members, member))
            return hp_no_memory(heap);
    }
    return true;
}

/* It is enough for the glob to match in one of the dumps. */
static bool choose_members(struct diff *diff, const struct hprof_query *given)
{
    bool matched[SIDES];
    for (enum side side = BEFORE; side < SIDES; side++) {
        matched[side] = hp_query_begin(diff->heaps[side], given, &diff->queries[side]);
        if (!matched[side] && diff->heaps[side]->error.status != HPROF_ERROR_NOT_FOUND)
            return false;
    }
    if (!matched[BEFORE] && !matched[AFTER])
        return false;
    hp_query_reset(diff->heaps[BEFORE]);
    hp_query_reset(diff->heaps[AFTER]);
    if (!list_members(diff, BEFORE, matched[BEFORE]))
        return false;
    return list_members(diff, AFTER, matched[AFTER]);
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : hp_order(a->side, b->side);
    order = order ? order : hp_order(b->cls->public.shallow, a->cls->public.shallow);
    return order ? order : hp_order(a->cls->index, b->cls->index);
}

/*
 * Classes with the same name count as one class. Otherwise, an instance that is dominated by an
 * instance of its namesake would be counted twice.
 */
static bool find_retained(struct diff *diff, enum side side)
{
    struct hprof_heap *heap = diff->heaps[side];
    uint32_t *representative =
        hp_arena_take(&diff->arena, heap->classes.count * sizeof *representative);
    if (!representative)
        return hp_no_memory(heap);
    const struct member *first = NULL;
    for (size_t i = 0; i < diff->members.count; i++) {
        const struct member *member = &diff->members.items[i];
        if (member->side != side)
            continue;
        if (!first || strcmp(first->name, member->name) != 0)
            first = member;
        representative[member->cls->index] = first->cls->index;
    }
    diff->retained[side] = hp_retained_by_class(heap, representative);
    return diff->retained[side] != NULL;
}

static void add_member(const struct diff *diff, const struct member *member,
                       struct hprof_class_change *row)
{
    const struct hprof_class *cls = &member->cls->public;
    const uint64_t *by_class = diff->retained[member->side];
    uint64_t retained = by_class ? by_class[member->cls->index] : 0;
    if (member->side == BEFORE) {
        row->count_before += cls->count;
        row->shallow_before += cls->shallow;
        row->retained_before += retained;
        return;
    }
    row->count_after += cls->count;
    row->shallow_after += cls->shallow;
    row->retained_after += retained;
    if (!row->cls)
        row->cls = cls;
}

static bool make_rows(struct diff *diff)
{
    const struct member *members = diff->members.items;
    uint64_t retained = diff->retained[AFTER] ? 0 : HPROF_ABSENT;
    for (size_t i = 0; i < diff->members.count;) {
        struct hprof_class_change row = {
            .name = members[i].name, .retained_before = retained, .retained_after = retained};
        bool chosen = false;
        for (; i < diff->members.count && !strcmp(members[i].name, row.name); i++) {
            add_member(diff, &members[i], &row);
            chosen |= members[i].chosen;
        }
        if (!chosen || (!row.count_before && !row.count_after))
            continue;
        if (!HP_BACKED_PUSH(hp_heap_backing(diff->heaps[AFTER]), &diff->rows, row))
            return hp_no_memory(diff->heaps[AFTER]);
    }
    return true;
}

/* Returns the difference with a bias, so that unsigned comparison orders negative ones too. */
static uint64_t biased_growth(uint64_t before, uint64_t after)
{
    return after - before + (1ull << 63);
}

static int compare_rows(const void *left, const void *right)
{
    const struct hprof_class_change *a = left, *b = right;
    int order = hp_order(biased_growth(b->retained_before, b->retained_after),
                         biased_growth(a->retained_before, a->retained_after));
    order = order ? order
                  : hp_order(biased_growth(b->shallow_before, b->shallow_after),
                             biased_growth(a->shallow_before, a->shallow_after));
    return order ? order : strcmp(a->name, b->name);
}

static bool compare_heaps(struct diff *diff, const struct hprof_query *given)
{
    if (!choose_members(diff, given))
        return false;
    HP_SORT(&diff->members, compare_members);
    for (enum side side = BEFORE; side < SIDES; side++)
        if (diff->queries[AFTER].retained && !find_retained(diff, side))
            return false;
    if (!make_rows(diff))
        return false;
    diff->rows.count = hp_sort_least(diff->rows.items, diff->rows.count, sizeof *diff->rows.items,
                                     diff->queries[AFTER].limit, compare_rows);
    return true;
}

enum hprof_status hprof_heap_diff(struct hprof_heap *before, struct hprof_heap *after,
                                  const struct hprof_query *given, hprof_class_change_fn *visit,
                                  void *context)
{
    struct diff diff = {.heaps = {before, after}, .arena.backing = hp_heap_backing(after)};
    hp_query_reset(after);
    if (compare_heaps(&diff, given)) {
        for (size_t i = 0; i < diff.rows.count; i++)
            if (!visit(context, &diff.rows.items[i]))
                break;
    } else if (!after->error.status) {
        after->error = before->error;
    }
    free(diff.retained[BEFORE]);
    free(diff.retained[AFTER]);
    hp_array_free(&after->store, &diff.members.memory);
    hp_array_free(&after->store, &diff.rows.memory);
    hp_arena_free(&diff.arena);
    hp_query_end(before, &diff.queries[BEFORE]);
    return hp_query_end(after, &diff.queries[AFTER]);
}
