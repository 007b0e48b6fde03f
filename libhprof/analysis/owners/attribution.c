#include "analysis/owners/attribution.h"

#include "analysis/owners/class_roles.h"
#include "index/object_graph.h"
#include "index/offsets.h"
#include "index/root_edges.h"
#include "java/class_names.h"
#include "java/holding.h"
#include "model/mapping.h"

/* The low bit of a mark says that a collection or a link lies between the node and its anchor. */
#define ONE_OF_MANY 1u
#define MAX_ANCHORS (UINT32_MAX >> 1)

/* An outlier has half of its anchor's weight, or 1/20 of it and ten times its fair share. */
#define OUTLIER_DIVISOR 20
#define OUTLIER_FACTOR 10
/* A field that recurs within so many anchors is a link in a recursive structure. */
#define RECURSION_WINDOW 4
/* A hand-written queue has at most so many references, of which two or more lead to its nodes. */
#define MAX_QUEUE_REFERENCES 8

struct labelling {
    struct hprof_heap *heap;
    const struct hp_attribution_rules *rules;
    struct hp_weighted_tree tree;
    struct hp_attribution *result;
    const struct hp_graph *graph;
    /* These references were found to recur. The anchors that one got before that stay. */
    struct hp_map links;
    /* These nodes hand over whatever they weigh, or lead to one that does. */
    struct hp_array notable;
    struct hp_array stacked; /* This is the set of nodes that have been on the stack. */
    HP_LIST(uint32_t) stack;
};

static uint8_t roles_of(const struct labelling *job, uint32_t node)
{
    return job->rules->roles[hp_node_type(job->heap, node)];
}

static uint64_t weight_of(const struct labelling *job, uint32_t node)
{
    return hp_number(job->tree.weight, node);
}

static bool is_cleared(const struct labelling *job, uint32_t reference)
{
    return job->rules->is_cleared && job->rules->is_cleared(job->rules->context, reference);
}

static bool add_anchor(struct labelling *job, uint32_t reference, uint32_t node)
{
    struct hp_attribution *result = job->result;
    if (!reference)
        return false;
    uint32_t outer = hp_anchor_index(result, job->tree.parent[node]);
    struct hp_anchor anchor = {reference, node, outer, weight_of(job, node)};
    if (result->anchors.count == MAX_ANCHORS ||
        !HP_BACKED_PUSH(hp_heap_backing(job->heap), &result->anchors, anchor))
        return hp_no_memory(job->heap);
    result->marks[node] = (uint32_t)(result->anchors.count - 1) << 1;
    return true;
}

/* ---- Roots ---- */

/* Returns the reference of the longest-lived root that makes the edge, or 0 where none does. */
static uint32_t reference_of_roots(const struct labelling *job, uint32_t source, uint32_t target)
{
    const struct hp_root_table *roots = job->rules->roots;
    size_t first, count = hp_roots_of_target(roots, target, &first);
    for (size_t i = first; i < first + count; i++) {
        const struct hp_root_entry *entry = &roots->entries.items[i];
        if (hp_root_entry_source(entry) != source)
            continue;
        uint32_t reference = hp_reference_of_root(job->rules->references, &entry->root);
        if (!is_cleared(job, reference))
            return reference;
    }
    return 0;
}

/* The tree of owners starts at every permanent class, whether or not the dump has a root for it. */
static bool label_root(struct labelling *job, uint32_t node)
{
    static const struct hprof_root loaded_class = {.kind = HPROF_ROOT_STICKY_CLASS};
    bool is_class = hp_node_type(job->heap, node) == job->heap->classes.count;
    uint32_t reference = is_class ? 0 : reference_of_roots(job, 0, node);
    if (!reference)
        reference = hp_reference_of_root(job->rules->references, is_class ? &loaded_class : NULL);
    return add_anchor(job, reference, node);
}

static bool is_unlabelled_child(const struct labelling *job, uint32_t source, uint32_t node)
{
    return node && job->tree.parent[node] == source && !job->result->marks[node] &&
           weight_of(job, node);
}

static bool label_locals(struct labelling *job, uint32_t thread)
{
    struct hp_root_edges roots = hp_root_edges_from(job->heap, thread);
    for (size_t i = 0; i < roots.count; i++) {
        uint32_t node = hp_root_edge_target(&roots.items[i]);
        uint32_t reference =
            is_unlabelled_child(job, thread, node) ? reference_of_roots(job, thread, node) : 0;
        if (reference && !add_anchor(job, reference, node))
            return false;
    }
    return true;
}

/* ---- Fields ---- */

static bool links_to_own_class(const struct labelling *job, uint32_t node)
{
    const uint32_t *target = hp_graph_targets(job->graph, node);
    for (unsigned i = 0; i < MAX_QUEUE_REFERENCES && target[i]; i++)
        if (target[i] != node &&
            hp_node_type(job->heap, target[i]) == hp_node_type(job->heap, node))
            return true;
    return false;
}

/* Whether the source is a hand-written queue, with a head, a tail and so on of the child's class.
 */
static bool is_queue_of(const struct labelling *job, uint32_t source, uint32_t child)
{
    const uint32_t *target = hp_graph_targets(job->graph, source);
    unsigned pointers = 0;
    bool is_linked = false;
    for (unsigned i = 0; target[i]; i++) {
        if (i > MAX_QUEUE_REFERENCES)
            return false;
        if (hp_node_type(job->heap, target[i]) != hp_node_type(job->heap, child))
            continue;
        pointers++;
        is_linked |= links_to_own_class(job, target[i]);
    }
    return pointers >= 2 && is_linked;
}

/* Whether the array's first element is a variant of the same type as `cls`, or refers to one. */
static bool is_array_of_subtrees(const struct labelling *job, const struct hp_class *cls,
                                 uint32_t array)
{
    if (hp_class_of(job->heap, array)->public.element_type != HPROF_TYPE_OBJECT ||
        !hp_is_variant_class(cls))
        return false;
    const uint32_t *element = hp_graph_targets(job->graph, array);
    while (*element && hp_as_class(job->heap, *element))
        element++;
    if (!*element)
        return false;
    if (hp_class_of(job->heap, *element)->super == cls->super)
        return true;
    const uint32_t *target = hp_graph_targets(job->graph, *element);
    for (unsigned i = 0; i < MAX_QUEUE_REFERENCES && target[i]; i++)
        if (job->tree.parent[target[i]] == *element &&
            hp_class_of(job->heap, target[i])->super == cls->super)
            return true;
    return false;
}

/* Whether the source is a slot in the array of children of a node that is like the child. */
static bool is_slot_of_subtree(const struct labelling *job, uint32_t source, uint32_t child)
{
    uint32_t array = job->tree.parent[source], above = job->tree.parent[array];
    if (!array || !above || !hp_class_of(job->heap, array)->public.element_type)
        return false;
    const struct hp_class *cls = hp_class_of(job->heap, above);
    return hp_is_variant_class(cls) && hp_class_of(job->heap, child)->super == cls->super;
}

static bool is_link(const struct labelling *job, uint32_t source, const struct hp_edge *edge,
                    uint32_t child)
{
    if (edge->field && is_array_of_subtrees(job, hp_class_of(job->heap, source), child))
        return true;
    if (edge->field && is_slot_of_subtree(job, source, child))
        return true;
    if (!edge->field || roles_of(job, child) & (HP_ROLE_STORAGE | HP_ROLE_FEW))
        return false;
    return hp_class_extends(hp_class_of(job->heap, child), edge->declarer) ||
           is_queue_of(job, source, child);
}

static bool is_outlier(const struct labelling *job, uint32_t source, uint32_t child)
{
    const struct hp_class *cls = hp_class_of(job->heap, child);
    if (cls->public.element_type && cls->public.element_type != HPROF_TYPE_OBJECT)
        return false;
    uint64_t weight = weight_of(job, child), whole = hp_anchor_of(job->result, source)->weight;
    uint64_t fair_share = whole / hp_max(hp_class_of(job->heap, source)->objects, 1);
    return weight > whole / 2 ||
           (weight >= whole / OUTLIER_DIVISOR && weight / OUTLIER_FACTOR >= fair_share);
}

static bool is_one_of_a_kind(const struct labelling *job, uint32_t node)
{
    uint8_t roles = roles_of(job, node);
    return roles & HP_ROLE_SINGLETON ||
           (roles & HP_ROLE_FEW && !(job->result->marks[node] & ONE_OF_MANY));
}

static bool field_takes_over(const struct labelling *job, uint32_t source,
                             const struct hp_edge *edge, uint32_t reference, uint32_t child)
{
    if (edge->field) {
        if (hp_is_storage_class(edge->declarer) || hp_is_synthetic_field(edge->field->public.name))
            return false;
        if (edge->declarer->extras && roles_of(job, child) & HP_ROLE_NAMED_SLOTS &&
            hp_namespace_owner(job->rules->references, child))
            return false;
    }
    if (roles_of(job, source) & HP_ROLE_DISPOSABLE)
        return false;
    bool holds_loader = roles_of(job, child) & HP_ROLE_LOADER;
    if (hp_reference(job->rules->references, reference)->is_of_jdk) {
        /* A loader's own fields hold its classes and its parent, which nobody can clear. */
        if (roles_of(job, source) & HP_ROLE_LOADER)
            return false;
        if (!holds_loader && !(roles_of(job, child) & HP_ROLE_COLLECTION))
            return false;
    }
    /* A table of variables stands for the object that it belongs to. */
    uint32_t owner = hp_namespace_owner(job->rules->references, source);
    return is_one_of_a_kind(job, owner ? job->tree.parent[source] : source) ||
           is_outlier(job, source, child);
}

/* If the reference recurs above the source, this returns the anchor around the whole structure. */
static uint32_t recursion_anchor(const struct labelling *job, uint32_t source, uint32_t reference)
{
    const struct hp_anchor *anchors = job->result->anchors.items;
    uint32_t index = hp_anchor_index(job->result, source);
    if (roles_of(job, source) & HP_ROLE_FEW)
        return 0;
    for (unsigned i = 0; i < RECURSION_WINDOW && index; i++, index = anchors[index].outer)
        if (anchors[index].reference == reference)
            return anchors[index].outer;
    return 0;
}

static bool label_field(struct labelling *job, uint32_t source, const struct hp_edge *edge,
                        uint32_t reference, uint32_t child)
{
    uint32_t *marks = job->result->marks;
    if (hp_map_get(&job->links, reference) || is_link(job, source, edge, child)) {
        marks[child] = marks[source] | ONE_OF_MANY;
        return true;
    }
    if (!field_takes_over(job, source, edge, reference, child))
        return true;
    uint32_t outer = recursion_anchor(job, source, reference);
    if (!outer)
        return add_anchor(job, reference, child);
    marks[child] = outer << 1 | ONE_OF_MANY;
    return hp_map_put(&job->links, reference, 1) || hp_no_memory(job->heap);
}

static bool static_takes_over(const struct labelling *job, const struct hp_edge *edge)
{
    const char *name = hp_static_name(job->heap, edge->declarer, edge->name_id, "<static>");
    return name && !hp_is_synthetic_static(name) &&
           !(job->rules->roles[edge->declarer->index] & HP_ROLE_DISPOSABLE);
}

static bool label_edge(struct labelling *job, uint32_t source, const struct hp_object *object,
                       const struct hp_edge *edge, uint32_t child)
{
    uint32_t reference = hp_reference_of_edge(job->rules->references, object, edge);
    if (!reference || is_cleared(job, reference))
        return !job->heap->error.status;
    switch (hp_reference(job->rules->references, reference)->kind) {
    case HPROF_HOLDER_FIELD:
        return label_field(job, source, edge, reference, child);
    case HPROF_HOLDER_STATIC:
        return !static_takes_over(job, edge) || add_anchor(job, reference, child);
    default:
        return add_anchor(job, reference, child);
    }
}

/* Labels the children whose edges take over. The others inherit their label later. */
static bool label_children(struct labelling *job, uint32_t source)
{
    struct hp_object object;
    if (!hp_object_of(job->heap, source, &object))
        return true;
    bool holds_locals = hp_root_edges_from(job->heap, source).count;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, job->heap, &object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);) {
        uint32_t child = hp_node(job->heap, edge.target);
        if (!is_unlabelled_child(job, source, child))
            continue;
        if (!label_edge(job, source, &object, &edge, child))
            return false;
        /* What a thread's field holds is not a local, even if a frame refers to it too. */
        if (holds_locals && !job->result->marks[child] && !edge.weak && edge.field &&
            !is_cleared(job, hp_reference_of_field(job->rules->references, edge.field)))
            job->result->marks[child] = job->result->marks[source];
    }
    return !holds_locals || label_locals(job, source);
}

/* ---- The pass ---- */

/* Most nodes are ruled out here, without a look at their records. */
static bool may_hand_over(const struct labelling *job, uint32_t node)
{
    uint8_t roles = roles_of(job, node);
    if (roles & HP_ROLE_NAMED_SLOTS || !job->tree.parent[node])
        return true;
    if (roles & HP_ROLE_STORAGE)
        return false;
    if (is_one_of_a_kind(job, node))
        return true;
    uint64_t least = hp_anchor_of(job->result, node)->weight / OUTLIER_DIVISOR;
    if (weight_of(job, node) < least)
        return false;
    for (const uint32_t *target = hp_graph_targets(job->graph, node); *target; target++)
        if (hp_node_type(job->heap, *target) != hp_node_type(job->heap, node) &&
            is_unlabelled_child(job, node, *target) && weight_of(job, *target) >= least)
            return true;
    return false;
}

static void mark_notable_nodes(const struct labelling *job)
{
    const struct hp_node_table table = *hp_node_table(job->heap);
    const uint8_t *roles = job->rules->roles;
    uint64_t *notable = job->notable.data;
    for (uint32_t node = 1, nodes = job->heap->ids.nodes; node < nodes; node++) {
        uint8_t role = roles[hp_table_type(&table, node)];
        if (HP_LIKELY(!(role & (HP_ROLE_NAMED_SLOTS | HP_ROLE_FEW))) || !weight_of(job, node))
            continue;
        for (uint32_t at = node; at && !hp_bit(notable, at); at = job->tree.parent[at])
            hp_bit_set(notable, at);
    }
}

/* Below a light node that is not notable, no edge can take over, so it is not even visited. */
static bool push_children(struct labelling *job, uint32_t node)
{
    uint32_t *marks = job->result->marks;
    for (const uint32_t *to = hp_graph_targets(job->graph, node); *to; to++) {
        if (job->tree.parent[*to] != node || !weight_of(job, *to) || hp_bit(job->stacked.data, *to))
            continue;
        uint64_t least =
            hp_anchor_of(job->result, marks[*to] ? *to : node)->weight / OUTLIER_DIVISOR;
        if (weight_of(job, *to) < least && !hp_bit(job->notable.data, *to))
            continue;
        if (!marks[*to]) {
            bool repeats = roles_of(job, node) & HP_ROLE_COLLECTION ||
                           hp_node_type(job->heap, node) == hp_node_type(job->heap, *to);
            marks[*to] = marks[node] | (repeats ? ONE_OF_MANY : 0);
        }
        hp_bit_set(job->stacked.data, *to);
        if (!HP_PUSH(&job->stack, *to))
            return hp_no_memory(job->heap);
    }
    return true;
}

/* This follows the edges in the order of the fields, so that addresses do not matter. */
static bool label_subtree(struct labelling *job, uint32_t node)
{
    for (;; node = job->stack.items[--job->stack.count]) {
        if (may_hand_over(job, node) && !label_children(job, node))
            return false;
        if (!push_children(job, node))
            return false;
        if (!job->stack.count)
            return true;
    }
}

static bool label_nodes(struct labelling *job)
{
    const struct hp_weighted_tree tree = job->tree;
    if (!hp_heap_node_set(job->heap, &job->notable) || !hp_heap_node_set(job->heap, &job->stacked))
        return false;
    mark_notable_nodes(job);
    uint32_t i = 1, *marks = job->result->marks;
    for (; i < tree.count && !tree.parent[tree.order[i]]; i++)
        if (!label_root(job, tree.order[i]) || !label_subtree(job, tree.order[i]))
            return false;
    for (; i < tree.count; i++)
        if (!marks[tree.order[i]])
            marks[tree.order[i]] = marks[tree.parent[tree.order[i]]];
    return !job->heap->error.status;
}

bool hp_attribute(const struct hp_attribution_rules *rules, const struct hp_weighted_tree *tree,
                  struct hp_attribution *result)
{
    struct hprof_heap *heap = rules->references->heap;
    if (result->marks)
        memset(result->marks, 0, result->mark_array.bytes);
    else if (!hp_heap_node_array(heap, &result->mark_array, sizeof *result->marks))
        return false;
    result->marks = result->mark_array.data;
    result->anchors.count = 0;
    if (!HP_BACKED_PUSH(hp_heap_backing(heap), &result->anchors, (struct hp_anchor){0}))
        return hp_no_memory(heap);
    struct labelling job = {heap, rules, *tree, result, .graph = hp_object_graph(heap)};
    bool ok = label_nodes(&job);
    hp_map_free(&job.links);
    hp_array_free(&heap->store, &job.notable);
    hp_array_free(&heap->store, &job.stacked);
    free(job.stack.items);
    return ok;
}

void hp_attribution_free(struct hprof_heap *heap, struct hp_attribution *result)
{
    hp_array_free(&heap->store, &result->anchors.memory);
    hp_array_free(&heap->store, &result->mark_array);
    *result = (struct hp_attribution){0};
}
