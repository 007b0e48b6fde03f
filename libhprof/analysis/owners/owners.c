#include "analysis/owners/owners.h"

#include "analysis/owners/ownership.h"
#include "base/system.h"
#include "java/collection.h"
#include "model/pass.h"

/* Collections that do not state their size are counted, and they may share their nodes. */
#define COUNTING_STEPS_PER_NODE 4

struct owners {
    struct owner_columns {
        struct hp_array owner_of, parent, items, names;
    } columns;
    struct hp_owners view;
};

struct owner_totals {
    struct hp_owner owner;
    const char *name;
    uint32_t reference;
    uint64_t heaviest;
};

static void add_anchor(const struct hprof_heap *heap, const struct hp_anchor *anchor,
                       uint64_t *steps_left, struct owner_totals *totals)
{
    struct hp_owner *owner = &totals->owner;
    if (!owner->anchors++)
        owner->entries = HPROF_ABSENT;
    if (!owner->node || anchor->weight > totals->heaviest) {
        owner->node = anchor->node;
        totals->heaviest = anchor->weight;
    }
    struct hp_object object;
    if (!hp_object_of(heap, anchor->node, &object))
        return;
    uint64_t entries = hp_count_entries(heap, &object, steps_left);
    if (entries != HPROF_ABSENT)
        owner->entries = (owner->entries == HPROF_ABSENT ? 0 : owner->entries) + entries;
}

/* `totals` is indexed by reference. */
static void add_up(struct hp_ownership *ownership, struct owner_totals *totals)
{
    const struct hprof_heap *heap = ownership->heap;
    const struct hp_attribution *attribution = &ownership->attribution;
    uint64_t steps_left = (uint64_t)heap->ids.nodes * COUNTING_STEPS_PER_NODE;
    for (size_t i = 1; i < attribution->anchors.count; i++) {
        const struct hp_anchor *anchor = &attribution->anchors.items[i];
        add_anchor(heap, anchor, &steps_left, &totals[anchor->reference]);
    }
    const struct hp_node_table table = *hp_node_table(heap);
    for (uint32_t node = 1, nodes = heap->ids.nodes; node < nodes;) {
        uint32_t anchor = hp_anchor_index(attribution, node);
        uint64_t objects = 0, bytes = 0;
        for (; node < nodes && hp_anchor_index(attribution, node) == anchor; node++) {
            uint64_t shallow = hp_table_size(&table, node);
            objects += shallow || hp_table_type(&table, node) < heap->classes.count;
            bytes += shallow;
        }
        struct hp_owner *owner = &totals[attribution->anchors.items[anchor].reference].owner;
        owner->objects += objects;
        owner->bytes += bytes;
    }
    for (uint32_t i = 1; i < ownership->references.references.count; i++) {
        const struct hp_named_reference *reference = hp_reference(&ownership->references, i);
        totals[i].reference = i;
        totals[i].name = reference->name;
        totals[i].owner.kind = reference->kind;
    }
}

/* A reference that owns nothing sorts last. */
static int compare_totals(const void *left, const void *right)
{
    const struct owner_totals *a = left, *b = right;
    int order = hp_order(!a->owner.anchors, !b->owner.anchors);
    order = order ? order : hp_order(b->owner.bytes, a->owner.bytes);
    return order ? order : strcmp(a->name, b->name);
}

/* Writes the rows and their names, and sets `number_of`, which is indexed by reference. */
static bool write_rows(struct hprof_heap *heap, const struct owner_totals *totals, size_t count,
                       uint32_t *number_of, struct owner_columns *columns)
{
    size_t rows = 1, name_bytes = 0;
    for (; rows < count && totals[rows].owner.anchors; rows++)
        name_bytes += strlen(totals[rows].name) + 1;
    if (!hp_heap_array(heap, &columns->items, rows, sizeof(struct hp_owner)) ||
        !hp_heap_array(heap, &columns->names, name_bytes, 1))
        return false;
    struct hp_owner *items = columns->items.data;
    char *names = columns->names.data, *end = names;
    for (uint32_t i = 1; i < rows; i++) {
        number_of[totals[i].reference] = i;
        items[i] = totals[i].owner;
        items[i].name_offset = (uint64_t)(end - names);
        end = stpcpy(end, totals[i].name) + 1;
    }
    return true;
}

struct renumbering {
    const struct hp_attribution *attribution;
    const uint32_t *number_of;
};

/* Turns each mark into its owner's number. */
static void renumber(void *context, uint32_t begin, uint32_t end)
{
    const struct renumbering *job = context;
    const struct hp_attribution attribution = *job->attribution;
    for (uint32_t node = begin; node < end; node++)
        attribution.marks[node] = job->number_of[hp_anchor_of(&attribution, node)->reference];
}

static bool make_columns(struct hp_ownership *ownership, struct owner_columns *columns)
{
    struct hprof_heap *heap = ownership->heap;
    size_t count = ownership->references.references.count;
    struct owner_totals *totals = hp_calloc(count, sizeof *totals);
    uint32_t *number_of = hp_calloc(count, sizeof *number_of);
    bool ok = (totals && number_of) || hp_no_memory(heap);
    if (ok) {
        add_up(ownership, totals);
        hp_sort(totals + 1, count - 1, sizeof *totals, compare_totals);
        ok = write_rows(heap, totals, count, number_of, columns);
    }
    if (ok)
        hp_each_node_range(heap, renumber,
                           &(struct renumbering){&ownership->attribution, number_of});
    free(totals);
    free(number_of);
    columns->owner_of = ownership->attribution.mark_array;
    columns->parent = ownership->tree.storage.owner;
    ownership->attribution.mark_array = ownership->tree.storage.owner = (struct hp_array){0};
    return ok;
}

static bool build_owners(struct hprof_heap *heap, void *self)
{
    struct hp_ownership ownership;
    bool ok = hp_ownership_open(heap, true, &ownership) && hp_ownership_attribute(&ownership);
    if (ok)
        ok = make_columns(&ownership, &((struct owners *)self)->columns);
    hp_ownership_close(&ownership);
    return ok;
}

static const void *open_owners(struct hprof_heap *heap, void *self)
{
    (void)heap;
    struct owners *owners = self;
    const struct owner_columns *columns = &owners->columns;
    owners->view = (struct hp_owners){
        columns->owner_of.data, columns->parent.data, columns->items.data,
        (uint32_t)HP_ARRAY_COUNT(columns->items, struct hp_owner), columns->names.data};
    return &owners->view;
}

const struct hp_part hp_owners_part = {.id = HP_PART_OWNERS,
                                       .version = 2,
                                       .size = sizeof(struct owners),
                                       .columns = HP_COLUMNS(struct owner_columns),
                                       .packed_columns = 2,
                                       .build = build_owners,
                                       .open = open_owners};

bool hp_owners_adopt(struct hp_ownership *ownership)
{
    struct hprof_heap *heap = ownership->heap;
    if (hp_part_view(heap, HP_PART_OWNERS))
        return true;
    struct owner_columns columns = {0};
    if (make_columns(ownership, &columns)) {
        bool ok = hp_index_offer(heap, &hp_owners_part, &columns);
        hp_index_leave_unsaved(heap, &hp_owners_part);
        return ok;
    }
    hp_array_free(&heap->store, &columns.owner_of);
    hp_array_free(&heap->store, &columns.parent);
    hp_array_free(&heap->store, &columns.items);
    hp_array_free(&heap->store, &columns.names);
    return false;
}
