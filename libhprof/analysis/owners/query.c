/* Lists the owners of the heap, or of the objects of some classes. */
#include "analysis/query.h"
#include "analysis/owners/owners.h"
#include "base/system.h"
#include "index/nodes.h"

static struct hprof_owner_row empty_row(const struct hprof_heap *heap, uint32_t number)
{
    const struct hp_owner *owner = &hp_owners(heap)->items[number];
    return (struct hprof_owner_row){.name = hp_owner_name(heap, number),
                                    .kind = owner->kind,
                                    .entries = owner->entries,
                                    .id = hp_id(heap, owner->node)};
}

/* `rows` is indexed by owner. */
static void add_up(const struct hprof_heap *heap, const struct hp_query *query,
                   struct hprof_owner_row *rows)
{
    const struct hp_owners *owners = hp_owners(heap);
    for (uint32_t number = 1; number < owners->count; number++) {
        rows[number] = empty_row(heap, number);
        if (query->narrowed)
            continue;
        rows[number].count = owners->items[number].objects;
        rows[number].bytes = owners->items[number].bytes;
    }
    for (uint32_t node = 1; query->narrowed && node < heap->ids.nodes; node++) {
        if (!query->chosen[hp_class_of(heap, node)->index])
            continue;
        struct hprof_owner_row *row = &rows[owners->owner_of[node]];
        uint64_t shallow = hp_shallow(heap, node);
        row->count += shallow || hp_node_type(heap, node) < heap->classes.count;
        row->bytes += shallow;
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct hprof_owner_row *a = left, *b = right;
    int order = hp_order(b->bytes, a->bytes);
    order = order ? order : hp_order(!a->count, !b->count);
    return order ? order : strcmp(a->name, b->name);
}

static void visit_owners(struct hprof_heap *heap, const struct hp_query *query,
                         hprof_owner_fn *visit, void *context)
{
    if (!hp_index_require(heap, &hp_owners_part, &hp_node_table_part))
        return;
    uint32_t count = hp_owner_count(heap);
    struct hprof_owner_row *rows = hp_calloc(count, sizeof *rows);
    if (!rows) {
        hp_no_memory(heap);
        return;
    }
    add_up(heap, query, rows);
    hp_sort(rows + 1, count - 1, sizeof *rows, compare_rows);
    for (uint32_t i = 1; i < count && i <= query->limit && rows[i].count; i++)
        if (!visit(context, &rows[i]))
            break;
    free(rows);
}

enum hprof_status hp_compute_owners(struct hprof_heap *heap, const struct hprof_query *given,
                                    hprof_owner_fn *visit, void *context)
{
    struct hp_query query;
    if (hp_query_begin(heap, given, &query))
        visit_owners(heap, &query, visit, context);
    return hp_query_end(heap, &query);
}
