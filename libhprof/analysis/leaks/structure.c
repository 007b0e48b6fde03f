#include "analysis/leaks/structure.h"

#include "analysis/owners/class_roles.h"
#include "java/capacity.h"
#include "java/collection.h"
#include "java/holding.h"
#include "model/vm_names.h"

/* A collection lies at most so many steps above the array or the node where its weight spreads. */
#define MAX_COLLECTION_DISTANCE 12
#define SAMPLED_ENTRIES 256
#define MAX_SAMPLED_STEPS (1 << 20)
#define MAX_SAMPLED_CLASSES 16
#define MIXED_DIVISOR 10 /* Elements are mixed if more than a tenth are of other classes. */

struct sample {
    const struct hp_ownership *ownership;
    struct {
        const struct hp_class *cls;
        uint64_t weight, count;
    } classes[MAX_SAMPLED_CLASSES];
};

static void add_to_sample(struct sample *sample, uint64_t id)
{
    const struct hprof_heap *heap = sample->ownership->heap;
    uint32_t node = hp_node(heap, id);
    for (size_t i = 0; node && i < MAX_SAMPLED_CLASSES; i++) {
        if (sample->classes[i].cls && sample->classes[i].cls != hp_class_of(heap, node))
            continue;
        sample->classes[i].cls = hp_class_of(heap, node);
        sample->classes[i].count++;
        sample->classes[i].weight += hp_weight(&sample->ownership->tree, node);
        return;
    }
}

static void choose_element_class(const struct sample *sample, uint64_t entries,
                                 struct hp_structure *structure)
{
    size_t best = 0;
    for (size_t i = 1; i < MAX_SAMPLED_CLASSES; i++)
        if (sample->classes[i].weight > sample->classes[best].weight)
            best = i;
    uint64_t sampled = hp_min(entries, SAMPLED_ENTRIES);
    structure->element_class = sample->classes[best].cls;
    structure->is_mixed = sample->classes[best].count < sampled - sampled / MIXED_DIVISOR;
}

/* Of a map's keys and values, those that own more bytes are its elements. */
static void sample_collection(const struct hp_ownership *ownership,
                              const struct hp_object *collection, struct hp_structure *structure)
{
    struct sample sample = {.ownership = ownership};
    struct hp_entry_cursor cursor;
    bool is_counted = structure->entries != HPROF_ABSENT;
    uint64_t count = 0;
    hp_entries_begin(&cursor, ownership->heap, collection,
                     is_counted ? MAX_SAMPLED_STEPS : UINT64_MAX);
    for (struct hp_entry entry; hp_entries_next(&cursor, &entry); count++) {
        if (count < SAMPLED_ENTRIES) {
            add_to_sample(&sample, entry.value);
            add_to_sample(&sample, entry.key);
        } else if (is_counted) {
            break;
        }
    }
    if (!is_counted && !ownership->heap->file.redacted)
        structure->entries = count;
    choose_element_class(&sample, count, structure);
}

static void sample_array(const struct hp_ownership *ownership, const struct hp_object *array,
                         struct hp_structure *structure)
{
    struct sample sample = {.ownership = ownership};
    structure->entries = 0;
    for (uint64_t i = 0; i < array->count; i++) {
        uint64_t id = hp_array_element(ownership->heap, array, i);
        if (id && structure->entries++ < SAMPLED_ENTRIES)
            add_to_sample(&sample, id);
    }
    choose_element_class(&sample, structure->entries, structure);
}

/* Takes the nearest collection above the point, or a wrapper of that with the same entries. */
static void find_collection(const struct hp_ownership *ownership, uint32_t point,
                            struct hp_structure *structure)
{
    const struct hprof_heap *heap = ownership->heap;
    uint32_t anchor = hp_anchor_index(&ownership->attribution, point), node = point;
    for (unsigned distance = 0; node && distance < MAX_COLLECTION_DISTANCE; distance++) {
        struct hp_object object;
        if (!hp_object_of(heap, node, &object) ||
            hp_anchor_index(&ownership->attribution, node) != anchor)
            return;
        if (hp_is_collection(object.cls)) {
            uint64_t size = hp_collection_size(heap, &object);
            if (structure->is_collection && size != structure->entries)
                return;
            *structure = (struct hp_structure){node, true, size, .bound = structure->bound};
            structure->bound = hp_min(structure->bound, hp_collection_bound(heap, &object));
        } else if (node != point && !(ownership->roles[object.cls->index] & HP_ROLE_STORAGE)) {
            return;
        }
        node = ownership->tree.owner[node];
    }
}

/* In a hand-written structure, the elements are the commonest of the program's own objects. */
static void guess_elements(const struct hp_ownership *ownership, struct hp_suspect *suspect)
{
    const struct hprof_heap *heap = ownership->heap;
    const struct hp_class *linked = hp_class_of(heap, suspect->accumulation_point);
    const struct hprof_portion *best = NULL;
    for (size_t i = 0; i < suspect->content_count; i++) {
        const struct hprof_portion *portion = &suspect->contents[i];
        const struct hp_class *cls = hp_class_from(portion->cls);
        if (portion->count < 2 || ownership->roles[cls->index] & HP_ROLE_STORAGE ||
            hp_is_of_jdk(cls->public.name))
            continue;
        if (!best || portion->count > best->count ||
            (portion->count == best->count && cls == linked))
            best = portion;
    }
    if (best) {
        suspect->structure.element_class = hp_class_from(best->cls);
        suspect->structure.entries = best->count;
    }
}

/* The array in one node of a tree says nothing about how many elements the tree has. */
static bool is_inside_tree(const struct hp_ownership *ownership, uint32_t array)
{
    uint32_t owner = ownership->tree.owner[array];
    return owner && hp_anchor_of(&ownership->attribution, array)->node != array &&
           hp_is_variant_class(hp_class_of(ownership->heap, owner));
}

void hp_find_structure(const struct hp_ownership *ownership, struct hp_suspect *suspect)
{
    struct hp_structure *structure = &suspect->structure;
    uint32_t point = suspect->accumulation_point;
    *structure = (struct hp_structure){point, .entries = HPROF_ABSENT, .bound = HPROF_ABSENT};
    find_collection(ownership, point, structure);
    struct hp_object object;
    if (!hp_object_of(ownership->heap, structure->node, &object))
        return;
    if (structure->is_collection) {
        sample_collection(ownership, &object, structure);
    } else if (object.cls->public.element_type == HPROF_TYPE_OBJECT &&
               !is_inside_tree(ownership, point)) {
        structure->is_collection = true;
        sample_array(ownership, &object, structure);
    } else {
        guess_elements(ownership, suspect);
    }
}
