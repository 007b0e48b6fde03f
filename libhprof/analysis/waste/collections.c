/* Empty and oversized collections, and boxed numbers. */
#include "analysis/waste/waste.h"

#include "index/offsets.h"
#include "java/collection.h"
#include "model/class_table.h"

#include <stdio.h>

enum growth {
    LINKED,   /* it has no array */
    DENSE,    /* a slot for each element */
    RING,     /* likewise, between `head` and `tail`, and one to spare */
    HASHED,   /* a power of two, at most three quarters full */
    IDENTITY, /* likewise, but two slots for each entry and two thirds full */
};

/* The first row whose class is an ancestor, and whose fields exist, applies. */
static const struct family {
    const char *name, *size, *array;
    enum growth growth;
} families[] = {
    {"java.util.ArrayList", "size", "elementData", DENSE},
    {"java.util.ArrayList", "size", "array", DENSE}, /* Dalvik */
    {"java.util.Vector", "elementCount", "elementData", DENSE},
    {"java.util.PriorityQueue", "size", "queue", DENSE},
    {"java.util.ArrayDeque", "tail", "elements", RING},
    {"java.util.HashMap", "size", "table", HASHED},
    {"java.util.WeakHashMap", "size", "table", HASHED},
    {"java.util.Hashtable", "count", "table", HASHED},
    {"java.util.Hashtable", "size", "table", HASHED}, /* Dalvik */
    {"java.util.concurrent.ConcurrentHashMap", "baseCount", "table", HASHED},
    {"java.util.IdentityHashMap", "size", "table", IDENTITY},
    {"java.util.LinkedList", "size", NULL, LINKED},
    {"java.util.TreeMap", "size", NULL, LINKED},
};

static const char *const wrappers[] = {"java.util.HashSet", "java.util.LinkedHashSet",
                                       "java.util.TreeSet"};

struct reading {
    enum growth growth;
    struct hp_slot size, array, head, cells;
    bool is_plain;   /* it is nothing but a collection, and could go when empty */
    bool is_wrapper; /* a set around a map */
};

static bool plan_class(const struct hp_class *cls, struct reading *reading)
{
    const char *name = cls->public.name;
    for (size_t i = 0; i < HP_COUNT(wrappers); i++)
        reading->is_wrapper |= !strcmp(name, wrappers[i]);
    for (const struct family *each = families; each < families + HP_COUNT(families); each++) {
        reading->size = hp_class_slot(cls, each->name, each->size);
        if (each->array)
            reading->array = hp_class_slot(cls, each->name, each->array);
        if (!reading->size.type || (each->array && reading->array.type != HPROF_TYPE_OBJECT))
            continue;
        reading->growth = each->growth;
        reading->head = hp_class_slot(cls, each->name, "head");
        reading->cells = hp_class_slot(cls, each->name, "counterCells");
        reading->is_plain = !strcmp(name, each->name) || !strcmp(name, "java.util.LinkedHashMap") ||
                            !strcmp(name, "java.util.Stack");
        return true;
    }
    return false;
}

static uint64_t read_or_zero(const struct hprof_heap *heap, const struct hp_object *object,
                             struct hp_slot slot)
{
    uint64_t value;
    return hp_object_read(heap, object, slot, &value) ? value : 0;
}

static uint32_t read_array(const struct hprof_heap *heap, uint64_t id, struct hp_object *array)
{
    uint32_t node = hp_node(heap, id);
    if (hp_object_of(heap, node, array) && array->cls->public.element_type == HPROF_TYPE_OBJECT)
        return node;
    *array = (struct hp_object){0};
    return 0;
}

static uint64_t element(const struct hprof_heap *heap, const struct hp_object *array, uint64_t i)
{
    return hp_load_id(array->data + i * heap->file.id_size, heap->file.id_size);
}

/* There may be millions, so hp_collection_size(), which goes by names, is for the rare case. */
static uint64_t size_of(const struct hprof_heap *heap, const struct hp_object *collection,
                        const struct reading *reading, uint64_t capacity)
{
    uint64_t size = read_or_zero(heap, collection, reading->size);
    if (reading->growth == RING && capacity)
        return (size + capacity - read_or_zero(heap, collection, reading->head)) % capacity;
    return read_or_zero(heap, collection, reading->cells) ? hp_collection_size(heap, collection)
                                                          : size;
}

static uint64_t slots_needed(enum growth growth, uint64_t size)
{
    if (growth == DENSE || growth == RING)
        return size + (growth == RING);
    uint64_t slots = 1, least = growth == IDENTITY ? size * 3 + 1 : size * 4 / 3 + 1;
    while (slots < least)
        slots *= 2;
    return slots;
}

static bool judge_collection(struct hp_waste *waste, const struct reading *readings, uint32_t node)
{
    const struct hprof_heap *heap = waste->heap;
    struct hp_object collection, array;
    if (!hp_object_of(heap, node, &collection))
        return true;
    const struct reading *reading = &readings[collection.cls->index];
    uint32_t storage = read_array(heap, read_or_zero(heap, &collection, reading->array), &array);
    uint64_t size = size_of(heap, &collection, reading, array.count);
    /* An array of no length is shared by all empty collections of a class. */
    uint64_t bytes = array.count && hp_claim(waste, storage) ? hp_shallow(heap, storage) : 0;
    if (!size && reading->is_plain) {
        uint32_t parent = hp_parent(heap, node);
        if (parent && readings[hp_class_of(heap, parent)->index].is_wrapper) {
            bytes += hp_shallow(heap, node);
            node = parent;
        }
        bytes += hp_shallow(heap, node);
        return hp_charge(waste, HPROF_WASTE_EMPTY_COLLECTION, node, bytes, bytes);
    }
    uint64_t needed = slots_needed(reading->growth, hp_min(size, array.count));
    uint64_t trimmed = hp_layout_array_size(&heap->vm, HPROF_TYPE_OBJECT, needed);
    return needed * 2 > array.count || trimmed >= bytes ||
           hp_charge(waste, HPROF_WASTE_OVERSIZED_COLLECTION, node, bytes - trimmed,
                     bytes - trimmed);
}

bool hp_judge_collections(struct hp_waste *waste)
{
    struct hprof_heap *heap = waste->heap;
    struct reading *readings = hp_per_class(waste, sizeof *readings);
    bool *chosen = hp_per_class(waste, sizeof *chosen);
    bool ok = readings && chosen && hp_work_phase(&heap->work, "weighing collections", 1);
    for (uint32_t i = 0; ok && i < heap->classes.count; i++)
        chosen[i] =
            heap->classes.items[i].objects && plan_class(&heap->classes.items[i], &readings[i]);
    for (uint32_t node = 0; ok && (node = hp_next_chosen(heap, chosen, node));)
        ok = judge_collection(waste, readings, node);
    return ok;
}

/* ---- Boxes ---- */

/* The boxes of small numbers exist in any case. */
static void claim_cache(struct hp_waste *waste, const char *box)
{
    const struct hprof_heap *heap = waste->heap;
    char name[64];
    struct hprof_member member;
    struct hp_object cache;
    snprintf(name, sizeof name, "java.lang.%s$%sCache", box, box);
    if (hp_class_static(heap, hp_class_named(heap, name), "cache", &member) &&
        read_array(heap, member.value, &cache))
        for (uint32_t i = 0; i < cache.count; i++)
            hp_claim(waste, hp_node(heap, element(heap, &cache, i)));
}

bool hp_judge_boxes(struct hp_waste *waste)
{
    static const char *const boxes[] = {"Byte", "Character", "Short", "Integer",
                                        "Long", "Float",     "Double"};
    struct hprof_heap *heap = waste->heap;
    bool *chosen = hp_per_class(waste, sizeof *chosen);
    unsigned *widths = hp_per_class(waste, sizeof *widths);
    bool ok = chosen && widths;
    for (size_t i = 0; ok && i < HP_COUNT(boxes); i++) {
        char name[32];
        snprintf(name, sizeof name, "java.lang.%s", boxes[i]);
        const struct hp_class *cls = hp_class_named(heap, name);
        if (!cls)
            continue;
        widths[cls->index] =
            hp_type_width(hp_class_slot(cls, NULL, "value").type, heap->file.id_size);
        chosen[cls->index] = widths[cls->index] && widths[cls->index] < cls->public.instance_size;
        claim_cache(waste, boxes[i]);
    }
    for (uint32_t node = 0; ok && (node = hp_next_chosen(heap, chosen, node));) {
        const struct hp_class *cls = hp_class_of(heap, node);
        uint64_t bytes = cls->public.instance_size - widths[cls->index];
        ok = !hp_claim(waste, node) ||
             hp_charge(waste, HPROF_WASTE_BOXED_NUMBER, node, bytes, bytes);
    }
    return ok;
}
