/*
 * The first pass matches every byte[] and char[] in file order. The second one goes over the
 * strings and builders, and moves the hit from an array to the string that it belongs to. Most
 * strings are passed over there after one look at the set of hits, without touching their array.
 */
#include "analysis/find/hits.h"

#include "base/system.h"
#include "java/java.h"
#include "model/pass.h"
#include "store/bits.h"

struct search {
    struct hprof_heap *heap;
    struct hp_matcher *matchers[HP_MAX_THREADS];
    bool *chosen;
    struct hp_array arrays;  /* This is the set of arrays that match. */
    struct hp_array claimed; /* These arrays are reported as their string instead. */
    uint64_t *hits;
    const struct hp_class *string_class;
    struct hp_string_layout layout;
};

static bool is_text_array(const struct hp_class *cls)
{
    return cls->public.element_type == HPROF_TYPE_BYTE ||
           cls->public.element_type == HPROF_TYPE_CHAR;
}

bool hp_match_object(const struct hprof_heap *heap, struct hp_matcher *matcher,
                     const struct hp_object *object, struct hp_string *text, size_t *end)
{
    if (!is_text_array(object->cls))
        return hp_string_of(heap, object, text) && hp_match(matcher, text, end);
    if (!object->data)
        return false;
    *text = (struct hp_string){object->data, object->count, HPROF_ENCODING_LATIN1};
    if (object->cls->public.element_type == HPROF_TYPE_BYTE)
        return hp_match_bytes(matcher, text, end);
    *text = (struct hp_string){object->data, 2 * (size_t)object->count, HPROF_ENCODING_UTF16_BE};
    return hp_match(matcher, text, end);
}

static bool visit_array(void *context, const struct hp_object *array, unsigned worker,
                        struct hprof_error *error)
{
    (void)error;
    struct search *search = context;
    struct hp_string text;
    size_t end;
    if (hp_match_object(search->heap, search->matchers[worker], array, &text, &end) &&
        hp_is_first_record(search->heap, array))
        hp_bit_set_shared(search->arrays.data, hp_node(search->heap, array->id));
    return true;
}

/* Whether the string is all of its array, in an encoding that the first pass is sure to try. */
static bool is_plain_string(const struct search *search, const struct hp_object *object)
{
    if (object->cls != search->string_class || search->layout.offset.type || object->cls->extras)
        return false;
    return !hp_read_or_zero(search->heap, object, search->layout.coder);
}

/* Nearly all strings take this way, which looks up no field by its name. */
static void visit_plain_string(struct search *search, const struct hp_object *object,
                               struct hp_matcher *matcher)
{
    const struct hprof_heap *heap = search->heap;
    uint32_t node = hp_node(heap, hp_read_or_zero(heap, object, search->layout.value));
    struct hp_object array;
    if (!hp_bit(search->arrays.data, node) || !hp_object_of(heap, node, &array))
        return;
    hp_bit_set_shared(search->claimed.data, node);
    /* A byte[] may have matched in an encoding that is not the string's. */
    struct hp_string text = {array.data, array.count, HPROF_ENCODING_LATIN1};
    size_t end;
    if (array.cls->public.element_type == HPROF_TYPE_CHAR || hp_match(matcher, &text, &end))
        hp_bit_set_shared(search->hits, hp_node(heap, object->id));
}

static bool visit_string(void *context, const struct hp_object *object, unsigned worker,
                         struct hprof_error *error)
{
    (void)error;
    struct search *search = context;
    const struct hprof_heap *heap = search->heap;
    if (!hp_is_first_record(heap, object))
        return true;
    if (is_plain_string(search, object)) {
        visit_plain_string(search, object, search->matchers[worker]);
        return true;
    }
    struct hp_string text;
    if (!hp_string_of(heap, object, &text))
        return true;
    size_t end;
    bool is_hit = hp_match(search->matchers[worker], &text, &end);
    if (is_hit)
        hp_bit_set_shared(search->hits, hp_node(heap, object->id));

    /* What a builder has left beyond its length is still found, as a hit in its array. */
    struct hp_object array;
    if (!hp_string_array(heap, object, &array))
        return true;
    unsigned width = hp_type_width(array.cls->public.element_type, heap->file.id_size);
    if (is_hit || text.bytes == (size_t)array.count * width)
        hp_bit_set_shared(search->claimed.data, hp_node(heap, array.id));
    return true;
}

static bool run_pass(struct search *search, const char *phase,
                     bool (*wanted)(const struct hp_class *), hp_object_fn *visit)
{
    HP_FOR_EACH_CLASS (cls, search->heap)
        search->chosen[cls->index] = wanted(cls);
    return hp_each_object(search->heap, phase, search->chosen, visit, search);
}

static bool prepare(struct search *search, const struct hp_pattern *pattern, struct hp_array *hits)
{
    struct hprof_heap *heap = search->heap;
    if (!hp_index_require(heap, &hp_offsets_part) || !hp_heap_node_set(heap, hits))
        return false;
    if (!hp_heap_node_set(heap, &search->arrays) || !hp_heap_node_set(heap, &search->claimed))
        return false;
    search->hits = hits->data;
    search->string_class = hp_string_class(heap, &search->layout);
    for (unsigned i = 0; i < heap->work.threads; i++) {
        search->matchers[i] = hp_matcher_create(pattern);
        if (!search->matchers[i])
            return hp_no_memory(heap);
    }
    search->chosen = hp_malloc(heap->classes.count * sizeof *search->chosen);
    return search->chosen || hp_no_memory(heap);
}

static bool run(struct search *search)
{
    if (!run_pass(search, "searching arrays", is_text_array, visit_array))
        return false;
    if (!run_pass(search, "searching strings", hp_class_has_text, visit_string))
        return false;
    const uint64_t *arrays = search->arrays.data, *claimed = search->claimed.data;
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(search->arrays, uint64_t); i++)
        search->hits[i] |= arrays[i] & ~claimed[i];
    return true;
}

bool hp_find_hits(struct hprof_heap *heap, const struct hp_pattern *pattern, struct hp_array *hits)
{
    struct search search = {.heap = heap};
    bool is_done = prepare(&search, pattern, hits) && run(&search);
    for (unsigned i = 0; i < HP_MAX_THREADS; i++)
        hp_matcher_free(search.matchers[i]);
    free(search.chosen);
    hp_array_free(&heap->store, &search.arrays);
    hp_array_free(&heap->store, &search.claimed);
    return is_done;
}
