#include "analysis/diff/snapshot.h"

#include "analysis/owners/owners.h"
#include "analysis/paths/path_text.h"
#include "base/system.h"
#include "index/nodes.h"
#include "java/capacity.h"
#include "java/class_names.h"
#include "java/holding.h"
#include "model/vm_names.h"

/* Describing a path can cost as much as the heap has objects, so a dump gets only so many. */
#define MAX_PATHS 500

/* Returns null when out of memory. */
static char *copy_text(struct hp_snapshot *snapshot, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = hp_arena_take(&snapshot->arena, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

/* ---- Classes ---- */

struct class_counter {
    struct hp_snapshot *snapshot;
    struct hp_map positions; /* It leads from an owner and a class to 1 + its index in the list. */
    char **names;            /* These are the stable names by class index, made on first use. */
    bool *may_link; /* Each class that has a name tells here whether it is the program's. */
};

/* Returns null when out of memory. */
static struct hp_owned_class *totals_for(struct class_counter *counter, uint32_t owner,
                                         const struct hp_class *cls)
{
    struct hp_snapshot *snapshot = counter->snapshot;
    uint64_t key = (uint64_t)owner << 32 | cls->index;
    uint64_t position = hp_map_get(&counter->positions, key);
    if (position)
        return &snapshot->classes.items[position - 1];
    char **name = &counter->names[cls->index];
    if (!*name) {
        *name = copy_text(snapshot, cls->public.name);
        if (!*name)
            return NULL;
        hp_stable_class_name(cls->public.name, *name);
        counter->may_link[cls->index] = !hp_is_storage_class(cls) && !hp_is_of_jdk(*name);
    }
    if (!HP_PUSH(&snapshot->classes, (struct hp_owned_class){.name = *name, .owner = owner}))
        return NULL;
    if (!hp_map_put(&counter->positions, key, snapshot->classes.count))
        return NULL;
    return &snapshot->classes.items[snapshot->classes.count - 1];
}

static bool count_nodes(const struct hprof_heap *heap, const bool *chosen,
                        struct class_counter *counter)
{
    const uint32_t *owner_of = hp_owners(heap)->owner_of, *parent = hp_owners(heap)->parent;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        const struct hp_class *cls = hp_class_of(heap, node);
        if (!owner_of[node] || !chosen[cls->index])
            continue;
        struct hp_owned_class *totals = totals_for(counter, owner_of[node], cls);
        if (!totals)
            return false;
        uint64_t shallow = hp_shallow(heap, node);
        totals->count += shallow || hp_node_type(heap, node) < heap->classes.count;
        totals->bytes += shallow;
        if (counter->may_link[cls->index] && parent[node])
            totals->links += hp_class_of(heap, parent[node]) == cls;
    }
    return true;
}

static int compare_classes(const void *left, const void *right)
{
    const struct hp_owned_class *a = left, *b = right;
    int order = hp_order(a->owner, b->owner);
    return order ? order : strcmp(a->name, b->name);
}

static void merge_namesakes(struct hp_snapshot *snapshot)
{
    HP_SORT(&snapshot->classes, compare_classes);
    struct hp_owned_class *items = snapshot->classes.items;
    size_t kept = 0;
    for (size_t i = 0; i < snapshot->classes.count; i++) {
        if (kept && !compare_classes(&items[kept - 1], &items[i])) {
            items[kept - 1].count += items[i].count;
            items[kept - 1].bytes += items[i].bytes;
            items[kept - 1].links += items[i].links;
        } else {
            items[kept++] = items[i];
        }
    }
    snapshot->classes.count = kept;
}

static bool count_classes(struct hprof_heap *heap, const bool *chosen, struct hp_snapshot *snapshot)
{
    struct class_counter counter = {snapshot,
                                    .names = hp_calloc(heap->classes.count, sizeof(char *)),
                                    .may_link = hp_calloc(heap->classes.count, sizeof(bool))};
    counter.positions.backing = hp_heap_backing(heap);
    bool ok = counter.names && counter.may_link && count_nodes(heap, chosen, &counter);
    free(counter.names);
    free(counter.may_link);
    hp_map_free(&counter.positions);
    merge_namesakes(snapshot);
    return ok || hp_no_memory(heap);
}

/* ---- Owners. Until they are sorted, the owner with number n is at index n - 1. ---- */

static uint64_t filled_bytes(const struct hprof_heap *heap, uint32_t node)
{
    struct hp_object object;
    return hp_object_of(heap, node, &object) ? hp_filled_bytes(heap, &object) : HPROF_ABSENT;
}

static bool list_owners(struct hprof_heap *heap, struct hp_snapshot *snapshot)
{
    const struct hp_owners *owners = hp_owners(heap);
    snapshot->owners = hp_calloc(owners->count, sizeof *snapshot->owners);
    if (!snapshot->owners)
        return hp_no_memory(heap);
    for (uint32_t number = 1; number < owners->count; number++) {
        const struct hp_owner *owner = &owners->items[number];
        const char *name = copy_text(snapshot, hp_owner_name(heap, number));
        if (!name)
            return hp_no_memory(heap);
        snapshot->owners[snapshot->owner_count++] =
            (struct hp_owner_state){name, .entries = owner->entries, .id = hp_id(heap, owner->node),
                                    .filled = filled_bytes(heap, owner->node)};
        snapshot->reachable_bytes += owner->bytes;
    }
    for (size_t i = 0; i < snapshot->classes.count; i++) {
        const struct hp_owned_class *cls = &snapshot->classes.items[i];
        struct hp_owner_state *state = &snapshot->owners[cls->owner - 1];
        if (!state->class_count++)
            state->classes = cls;
        state->count += cls->count;
        state->bytes += cls->bytes;
        snapshot->bytes += cls->bytes;
    }
    return true;
}

struct change {
    uint64_t bytes; /* This is the size of the difference from the first dump. */
    uint32_t number;
};

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = hp_order(b->bytes, a->bytes);
    return order ? order : hp_order(a->number, b->number);
}

static bool add_path(const struct hp_step_builder *builder, uint32_t number,
                     struct hp_snapshot *snapshot)
{
    const struct hp_owners *owners = hp_owners(builder->heap);
    char text[HP_PATH_TEXT_SIZE];
    if (!hp_path_text(builder, owners->parent, owners->items[number].node, text))
        return false;
    snapshot->owners[number - 1].path = copy_text(snapshot, text);
    return snapshot->owners[number - 1].path || hp_no_memory(builder->heap);
}

/* The owners that differ most from the first dump get a path. In that dump, the largest do. */
static bool add_paths(struct hprof_heap *heap, bool no_values, const struct hp_snapshot *first,
                      struct hp_snapshot *snapshot)
{
    struct change *changes = hp_calloc(snapshot->owner_count + 1, sizeof *changes);
    if (!changes)
        return hp_no_memory(heap);
    for (uint32_t i = 0; i < snapshot->owner_count; i++) {
        uint64_t after = snapshot->owners[i].bytes;
        uint64_t before = first ? hp_snapshot_owner(first, snapshot->owners[i].name)->bytes : 0;
        changes[i] = (struct change){hp_max(before, after) - hp_min(before, after), i + 1};
    }
    hp_sort(changes, snapshot->owner_count, sizeof *changes, compare_changes);
    struct hp_step_builder builder;
    bool ok = hp_step_builder_open(heap, no_values, &builder);
    for (size_t i = 0; ok && i < MAX_PATHS && changes[i].bytes; i++)
        ok = add_path(&builder, changes[i].number, snapshot);
    hp_step_builder_close(&builder);
    free(changes);
    return ok;
}

static bool copy_keys(const struct hprof_heap *heap, const struct hp_key_sample *sample,
                      struct hp_snapshot *snapshot, struct hp_owner_state *state)
{
    for (size_t i = 0; i < sample->count; i++) {
        char text[HP_KEY_TEXT_SIZE];
        if (!hp_sampled_key_text(heap, &sample->keys[i], text))
            continue;
        const char *copy = copy_text(snapshot, text);
        if (!copy)
            return false;
        state->new_keys[state->new_key_count++] = copy;
    }
    return true;
}

static bool add_new_keys(struct hprof_heap *heap, const struct hp_snapshot *first,
                         const struct hp_key_filter *keys, struct hp_snapshot *snapshot)
{
    struct hp_key_sample *samples = hp_calloc(hp_owner_count(heap), sizeof *samples);
    if (!samples)
        return hp_no_memory(heap);
    for (size_t i = 0; i < snapshot->owner_count; i++) {
        const struct hp_owner_state *state = &snapshot->owners[i];
        const struct hp_owner_state *before = hp_snapshot_owner(first, state->name);
        /* After a restart, an owner may be growing and still be smaller than it was at first. */
        samples[i + 1].is_wanted = state->bytes != before->bytes;
        samples[i + 1].first_entries = before->entries;
    }
    bool ok = hp_sample_new_keys(heap, keys, samples);
    for (size_t i = 0; ok && i < snapshot->owner_count; i++)
        ok = copy_keys(heap, &samples[i + 1], snapshot, &snapshot->owners[i]) || hp_no_memory(heap);
    free(samples);
    return ok;
}

static bool read_keys(struct hprof_heap *heap, const struct hp_snapshot *first,
                      struct hp_key_filter *keys, struct hp_snapshot *snapshot)
{
    if (!first)
        return hp_key_filter_fill(heap, keys);
    /* Without the keys of the first dump, every key would seem new. */
    return !keys->bits || add_new_keys(heap, first, keys, snapshot);
}

static int compare_owners(const void *left, const void *right)
{
    const struct hp_owner_state *a = left, *b = right;
    return strcmp(a->name, b->name);
}

bool hp_snapshot_take(struct hprof_heap *heap, const struct hp_query *query,
                      const struct hp_snapshot *first, struct hp_key_filter *keys,
                      struct hp_snapshot *snapshot)
{
    snapshot->time_ms = hprof_reader_info(heap->file.reader)->time_ms;
    if (!hp_index_require(heap, &hp_owners_part, &hp_node_table_part, HP_STEP_PARTS))
        return false;
    if (!hp_origin_read(heap, query->no_values, &snapshot->origin))
        return false;
    if (!count_classes(heap, query->chosen, snapshot))
        return false;
    if (!list_owners(heap, snapshot))
        return false;
    if (!add_paths(heap, query->no_values, first, snapshot))
        return false;
    bool has_values = !query->no_values && !heap->file.redacted;
    if (has_values && !read_keys(heap, first, keys, snapshot))
        return false;
    hp_sort(snapshot->owners, snapshot->owner_count, sizeof *snapshot->owners, compare_owners);
    return true;
}

void hp_snapshot_free(struct hp_snapshot *snapshot)
{
    hp_origin_free(&snapshot->origin);
    free(snapshot->owners);
    free(snapshot->classes.items);
    hp_arena_free(&snapshot->arena);
}

const struct hp_owner_state *hp_snapshot_owner(const struct hp_snapshot *snapshot, const char *name)
{
    static const struct hp_owner_state nothing = {
        .entries = HPROF_ABSENT, .id = HPROF_ABSENT, .filled = HPROF_ABSENT};
    const struct hp_owner_state *found =
        bsearch(&(struct hp_owner_state){.name = name}, snapshot->owners, snapshot->owner_count,
                sizeof *snapshot->owners, compare_owners);
    return found ? found : &nothing;
}
