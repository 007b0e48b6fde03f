/* Growth by class. Ids and generated names differ from run to run, so classes meet by a stem. */
#include "analysis/query.h"
#include "base/system.h"

#define DIGITS "0123456789"

enum side {
    BEFORE,
    AFTER,
    SIDES
};

struct member {
    const char *name;
    const struct hp_class *cls;
    enum side side;
    bool chosen;
};

struct diff {
    struct hprof_heap *heaps[SIDES];
    struct hp_query queries[SIDES];
    uint64_t *retained[SIDES]; /* under the first member of each name */
    struct hp_arena arena;
    HP_LIST(struct member) members;
    HP_LIST(struct hprof_class_change) rows;
};

/* In a generated name, each marker is followed by letters of `varying` that mean nothing. */
static const struct {
    const char *marker, *kept, *varying;
} generated[] = {
    {"+0x", "", DIGITS "abcdef"},
    {"/0x", "", DIGITS "abcdef"},
    {".0x", "", DIGITS "abcdef"},
    {"$$Lambda$", "$$Lambda", DIGITS},
    {"$Proxy", "$Proxy", DIGITS},
    {"jdk.proxy", "jdk.proxy", DIGITS},
    {"GeneratedMethodAccessor", "GeneratedMethodAccessor", DIGITS},
    {"ConstructorAccessor", "ConstructorAccessor", DIGITS},
    {"CGLIB$$", "CGLIB", DIGITS "abcdef"},
};

/* Copies the next letter of a name, or the stem of a generated part. Returns what is left. */
static const char *copy_stem(const char *name, char **out)
{
    for (size_t i = 0; i < HP_COUNT(generated); i++) {
        size_t length = strlen(generated[i].marker);
        if (strncmp(name, generated[i].marker, length) != 0)
            continue;
        size_t varying = strspn(name + length, generated[i].varying);
        if (varying && strchr("+/.[$", name[length + varying])) {
            *out = stpcpy(*out, generated[i].kept);
            return name + length + varying;
        }
    }
    *(*out)++ = *name;
    return name + 1;
}

static const char *stem_of(struct hp_arena *arena, const char *name)
{
    char *stem = hp_arena_take(arena, strlen(name) + 1);
    for (char *out = stem; stem && *name;)
        name = copy_stem(name, &out);
    return stem;
}

static bool list_members(struct diff *diff, enum side side, bool matched)
{
    struct hprof_heap *heap = diff->heaps[side];
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        struct member member = {stem_of(&diff->arena, heap->classes.items[i].public.name),
                                &heap->classes.items[i], side,
                                matched && diff->queries[side].chosen[i]};
        if (!member.name || !HP_PUSH(&diff->members, member))
            return hp_no_memory(heap);
    }
    return true;
}

/* A glob need match in only one of the dumps. */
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
    return list_members(diff, BEFORE, matched[BEFORE]) && list_members(diff, AFTER, matched[AFTER]);
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : hp_order(a->side, b->side);
    order = order ? order : hp_order(b->cls->public.shallow, a->cls->public.shallow);
    return order ? order : hp_order(a->cls->index, b->cls->index);
}

/* Classes of one name count as one, or an instance under another's would be retained twice. */
static bool find_retained(struct diff *diff, enum side side)
{
    struct hprof_heap *heap = diff->heaps[side];
    uint32_t *leader = hp_arena_take(&diff->arena, heap->classes.count * sizeof *leader);
    if (!leader)
        return hp_no_memory(heap);
    const struct member *first = NULL;
    for (size_t i = 0; i < diff->members.count; i++) {
        const struct member *member = &diff->members.items[i];
        if (member->side != side)
            continue;
        if (!first || strcmp(first->name, member->name) != 0)
            first = member;
        leader[member->cls->index] = first->cls->index;
    }
    return (diff->retained[side] = hp_retained_by_class(heap, leader));
}

static void add_member(const struct diff *diff, const struct member *member,
                       struct hprof_class_change *row)
{
    const struct hprof_class *cls = &member->cls->public;
    bool after = member->side == AFTER;
    *(after ? &row->count_after : &row->count_before) += cls->count;
    *(after ? &row->shallow_after : &row->shallow_before) += cls->shallow;
    if (diff->retained[member->side])
        *(after ? &row->retained_after : &row->retained_before) +=
            diff->retained[member->side][member->cls->index];
    if (after && !row->cls)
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
        if (chosen && (row.count_before || row.count_after) && !HP_PUSH(&diff->rows, row))
            return hp_no_memory(diff->heaps[AFTER]);
    }
    return true;
}

/* Keeps the order of signed differences among unsigned numbers. */
static uint64_t growth(uint64_t before, uint64_t after)
{
    return after - before + (1ull << 63);
}

static int compare_rows(const void *left, const void *right)
{
    const struct hprof_class_change *a = left, *b = right;
    int order = hp_order(growth(b->retained_before, b->retained_after),
                         growth(a->retained_before, a->retained_after));
    order = order ? order
                  : hp_order(growth(b->shallow_before, b->shallow_after),
                             growth(a->shallow_before, a->shallow_after));
    return order ? order : strcmp(a->name, b->name);
}

static bool compare_heaps(struct diff *diff, const struct hprof_query *given)
{
    if (!choose_members(diff, given))
        return false;
    HP_SORT(&diff->members, compare_members);
    if (diff->queries[AFTER].retained &&
        !(find_retained(diff, BEFORE) && find_retained(diff, AFTER)))
        return false;
    if (!make_rows(diff))
        return false;
    HP_SORT(&diff->rows, compare_rows);
    return true;
}

enum hprof_status hprof_heap_diff(struct hprof_heap *before, struct hprof_heap *after,
                                  const struct hprof_query *given, hprof_class_change_fn *visit,
                                  void *context)
{
    struct diff diff = {.heaps = {before, after}};
    hp_query_reset(after);
    bool go_on = compare_heaps(&diff, given);
    if (!go_on && !after->error.status)
        after->error = before->error;
    for (size_t i = 0; go_on && i < hp_min(diff.rows.count, diff.queries[AFTER].limit); i++)
        go_on = visit(context, &diff.rows.items[i]);
    free(diff.retained[BEFORE]);
    free(diff.retained[AFTER]);
    free(diff.members.items);
    free(diff.rows.items);
    hp_arena_free(&diff.arena);
    hp_query_end(before, &diff.queries[BEFORE]);
    return hp_query_end(after, &diff.queries[AFTER]);
}
