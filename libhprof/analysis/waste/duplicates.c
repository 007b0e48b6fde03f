/*
 * Two strings are equal if their arrays have the same original (originals.h), so a million strings
 * that share a large array cost no more than a million small ones. A string's note is its array,
 * and an original's note counts the strings so far that are nothing but its contents.
 */
#include "analysis/waste/duplicates.h"

#include "analysis/waste/intern.h"
#include "index/offsets.h"

#include <xxhash.h>

#define STRINGS_PER_RELEASE (1u << 16)

/* Two strings are equal if their keys are. Up to JDK 6, a string may be a part of its array. */
struct string_key {
    uint64_t original, coder, offset, count;
};

struct duplicate_finder {
    const struct hp_duplicate_check *check;
    struct hp_findings *findings;
    struct hprof_heap *heap;
    uint32_t *notes;
    bool *chosen;                 /* It says which classes the current step reads, by index. */
    struct hp_intern_table table; /* It has the qualified strings. */
    uint32_t strings_read;
};

/* The first copy is the one that stays, so it is not charged. `copies` counts the earlier ones. */
static bool charge_string(const struct duplicate_finder *finder, uint32_t *copies, uint32_t node,
                          uint64_t bytes)
{
    if (++*copies == 1)
        return true;
    return hp_charge(finder->findings, HPROF_WASTE_DUPLICATE_STRING, node, bytes, bytes * *copies);
}

/* ---- The objects of other runtimes that hold only text ---- */

static bool check_texts(const struct duplicate_finder *finder)
{
    const struct hprof_heap *heap = finder->heap;
    bool has_texts = false;
    HP_FOR_EACH_CLASS (cls, heap)
        has_texts |= finder->chosen[cls->index] = hp_has_text(cls);
    for (uint32_t node = 0; has_texts && (node = hp_next_chosen(heap, finder->chosen, node));) {
        uint32_t original = hp_original_of(&finder->check->originals, node);
        if (original &&
            !charge_string(finder, &finder->notes[original], node, hp_shallow(heap, node)))
            return false;
    }
    return true;
}

/* ---- Java's strings ---- */

/* Returns the node of the string's array, and fills all of the key but the original. */
static uint32_t read_string(const struct hp_duplicate_check *check, const struct hp_object *string,
                            struct string_key *key)
{
    const struct hprof_heap *heap = check->findings->heap;
    uint64_t id;
    *key = (struct string_key){0};
    if (!hp_object_read(heap, string, check->string.value, &id))
        return 0;
    hp_object_read(heap, string, check->string.coder, &key->coder);
    hp_object_read(heap, string, check->string.offset, &key->offset);
    hp_object_read(heap, string, check->string.count, &key->count);
    return hp_node(heap, id);
}

void hp_note_duplicate(const struct hp_duplicate_check *check, const struct hp_object *object,
                       uint32_t node)
{
    if (object->cls != check->string_class) {
        hp_note_contents(&check->originals, object, node);
        return;
    }
    struct string_key key;
    check->originals.notes[node] = read_string(check, object, &key);
    if (key.coder || key.offset || key.count)
        hp_bit_set_shared(check->qualified.data, node);
}

static struct string_key key_of(const struct hp_duplicate_check *check, uint32_t node)
{
    struct hp_object string;
    struct string_key key = {0};
    if (hp_object_of(check->findings->heap, node, &string)) {
        uint32_t array = read_string(check, &string, &key);
        key.original = hp_original_of(&check->originals, array);
    }
    return key;
}

static bool equal_strings(const void *context, uint32_t left, uint32_t right)
{
    struct string_key a = key_of(context, left), b = key_of(context, right);
    return !memcmp(&a, &b, sizeof a);
}

/* Returns the count of the equal strings, which replaces the note of the first of them. */
static uint32_t *intern_qualified(struct duplicate_finder *finder, uint32_t node)
{
    if (++finder->strings_read % STRINGS_PER_RELEASE == 0)
        hp_release_pages(finder->heap);
    struct string_key key = key_of(finder->check, node);
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(&key, sizeof key, finder->check->originals.seed);
    finder->notes[node] = 0;
    return &finder->notes[hp_intern(&finder->table, node, hash, equal_strings, finder->check)];
}

/* An array that several strings share is saved at most once, and not if the first string has it. */
static bool check_string(struct duplicate_finder *finder, uint32_t node)
{
    if (hp_bit(finder->findings->claimed.data, node))
        return true;
    uint32_t array = finder->notes[node];
    uint32_t original = hp_original_of(&finder->check->originals, array);
    if (!original)
        return true;
    hp_claim(finder->findings, node);
    uint64_t bytes = hp_shallow(finder->heap, node);
    if (hp_claim(finder->findings, array))
        bytes += hp_shallow(finder->heap, array);
    bool is_qualified = hp_bit(finder->check->qualified.data, node);
    uint32_t *copies = is_qualified ? intern_qualified(finder, node) : &finder->notes[original];
    return charge_string(finder, copies, node, bytes);
}

/* A literal cannot be removed, so literals are interned first and are the copies that stay. */
static bool check_literals(struct duplicate_finder *finder, const struct hp_class *cls)
{
    const struct hprof_heap *heap = finder->heap;
    struct hp_object literals;
    if (!hp_class_literals(heap, cls, &literals))
        return true;
    if (!hp_claim(finder->findings, hp_node(heap, literals.id)))
        return true;
    for (uint64_t i = 0; i < literals.count; i++) {
        uint32_t node = hp_node(heap, hp_array_element(heap, &literals, i));
        if (!node || !finder->chosen[hp_class_of(heap, node)->index] || !hp_has_site(heap, node))
            continue;
        if (!check_string(finder, node))
            return false;
    }
    return true;
}

static bool check_strings(struct duplicate_finder *finder)
{
    struct hprof_heap *heap = finder->heap;
    const struct hp_class *string_class = finder->check->string_class;
    if (!string_class)
        return true;
    if (!hp_work_phase(&heap->work, "comparing strings", 1))
        return false;
    if (!hp_intern_begin(heap, &finder->table, hp_count_nodes(&finder->check->qualified)))
        return false;
    HP_FOR_EACH_CLASS (cls, heap)
        finder->chosen[cls->index] = cls == string_class;
    HP_FOR_EACH_CLASS (cls, heap)
        if (!check_literals(finder, cls))
            return false;
    for (uint32_t node = 0; (node = hp_next_chosen(heap, finder->chosen, node));)
        if (!check_string(finder, node))
            return false;
    return true;
}

/* ---- The other arrays ---- */

/*
 * An original may belong to a string, so the copy that stays is the first unclaimed one. `kept` is
 * the set of originals for which that copy has been seen.
 */
static bool check_array(const struct duplicate_finder *finder, uint64_t *kept, uint32_t node)
{
    if (!hp_claim(finder->findings, node))
        return true;
    uint64_t bytes = hp_shallow(finder->heap, node);
    if (hp_bit(finder->check->originals.zeros.data, node))
        return hp_charge(finder->findings, HPROF_WASTE_ZERO_ARRAY, node, bytes, bytes);
    uint32_t original = hp_original_of(&finder->check->originals, node);
    if (hp_bit(kept, original))
        return hp_charge(finder->findings, HPROF_WASTE_DUPLICATE_ARRAY, node, bytes, bytes);
    if (original)
        hp_bit_set(kept, original);
    return true;
}

static bool check_arrays(struct duplicate_finder *finder)
{
    struct hprof_heap *heap = finder->heap;
    struct hp_array kept;
    if (!hp_heap_node_set(heap, &kept))
        return false;
    HP_FOR_EACH_CLASS (cls, heap)
        finder->chosen[cls->index] = cls->public.element_type;
    bool ok = true;
    for (uint32_t node = 0; ok && (node = hp_next_chosen(heap, finder->chosen, node));)
        ok = check_array(finder, kept.data, node);
    hp_array_free(&heap->store, &kept);
    return ok;
}

static bool run_checks(struct duplicate_finder *finder)
{
    finder->chosen = hp_findings_per_class(finder->findings, sizeof *finder->chosen);
    if (!finder->chosen || !check_texts(finder))
        return false;
    return check_strings(finder) && check_arrays(finder);
}

bool hp_check_duplicates(struct hp_duplicate_check *check)
{
    struct hp_findings *findings = check->findings;
    struct duplicate_finder finder = {check, findings, findings->heap,
                                      .notes = findings->notes.data};
    bool ok = hp_find_originals(&check->originals) && run_checks(&finder);
    hp_array_free(&finder.heap->store, &finder.table.entries);
    return ok;
}

bool hp_duplicates_begin(struct hp_findings *findings, struct hp_duplicate_check *check)
{
    check->findings = findings;
    const struct hp_class *cls = hp_string_class(findings->heap, &check->string);
    check->string_class = cls && !cls->public.element_type && !hp_has_text(cls) ? cls : NULL;
    return hp_heap_node_set(findings->heap, &check->qualified) &&
           hp_originals_begin(findings, &check->originals);
}

void hp_duplicates_free(struct hprof_heap *heap, struct hp_duplicate_check *check)
{
    hp_originals_free(heap, &check->originals);
    hp_array_free(&heap->store, &check->qualified);
}
