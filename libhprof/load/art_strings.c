/*
 * ART keeps a string's characters inside the string, and dumps them as an array whose id is an
 * address in that string. Such an array has no header, so it counts only its elements and the
 * string's alignment. A string and its array then add up to what the one object takes.
 */
#include "load/sizes/known.h"
#include "load/stages.h"
#include "model/class_table.h"
#include "model/pass.h"
#include "store/bits.h"

struct string_pass {
    const struct hprof_heap *heap;
    struct hp_slot value;
};

static bool mark_characters(void *context, const struct hp_object *string, unsigned worker,
                            struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct string_pass *pass = context;
    uint64_t id;
    if (!hp_object_read(pass->heap, string, pass->value, &id))
        return true;
    /* The characters follow the fields. An empty string has none, and uses an earlier address. */
    uint64_t size = string->cls->public.instance_size;
    uint32_t node = id > string->id && id - string->id <= size ? hp_node(pass->heap, id) : 0;
    if (node)
        hp_bit_set_shared(pass->heap->classes.inline_arrays, node);
    return true;
}

static bool add_array(void *context, const struct hp_object *array, unsigned worker,
                      struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct hprof_heap *heap = context;
    struct hp_class *cls = &heap->classes.items[array->cls->index];
    __atomic_fetch_add(&cls->own_bytes, hp_object_size(heap, array), __ATOMIC_RELAXED);
    if (hp_bit(heap->classes.inline_arrays, hp_node(heap, array->id)))
        __atomic_fetch_add(&cls->inline_objects, 1, __ATOMIC_RELAXED);
    return true;
}

static bool size_arrays(struct hprof_heap *heap, bool *chosen)
{
    static const enum hprof_type types[] = {HPROF_TYPE_BYTE, HPROF_TYPE_CHAR};
    for (size_t i = 0; i < HP_COUNT(types); i++) {
        struct hp_class *cls = heap->classes.of_primitives[types[i]];
        if (!cls)
            continue;
        cls->sized_singly = chosen[cls->index] = true;
        cls->own_bytes = 0;
    }
    return hp_each_object(heap, "sizing strings", chosen, add_array, heap);
}

bool hp_size_art_strings(struct hprof_heap *heap)
{
    /* Before Android 6 a string has an offset into an array of its own, as it has in Dalvik. */
    const struct hp_class *string = hp_class_named(heap, "java.lang.String");
    if (heap->dialect != HP_DIALECT_ANDROID || !hp_known_is_art(heap) || !string ||
        hp_class_slot(string, NULL, "offset").type)
        return true;
    bool *chosen = hp_heap_alloc(heap, heap->classes.count);
    heap->classes.inline_arrays = hp_heap_alloc(heap, hp_bits_bytes(heap->ids.nodes));
    if (!chosen || !heap->classes.inline_arrays)
        return false;
    struct string_pass pass = {heap, hp_class_slot(string, NULL, "value")};
    chosen[string->index] = true;
    if (!hp_each_object(heap, "sizing strings", chosen, mark_characters, &pass))
        return false;
    chosen[string->index] = false;
    return size_arrays(heap, chosen);
}
