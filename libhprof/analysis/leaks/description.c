#include "analysis/leaks/description.h"

#include "base/append.h"
#include "java/collection.h"
#include "java/holding.h"
#include "java/references.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#define APPEND(out, ...) hp_append(out, HP_DESCRIPTION_SIZE, __VA_ARGS__)
#define NAMED_HOLDERS 3

/* Writes the number with a comma between each group of three digits. */
static void append_count(char *out, uint64_t count)
{
    char digits[sizeof "18446744073709551615"];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++)
        APPEND(out, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
}

/* It is "an UnboundedCache", but "a UnionFind", "a User" and "a URL". */
static bool starts_with_vowel(const char *name)
{
    if (name[0] == 'U')
        return name[1] == 'p' || (name[1] == 'n' && name[2] != 'i');
    return *name && strchr("AEIOaeio", *name);
}

/* Writes "an ArrayList" for a count of 1, and otherwise "12 ArrayList". */
static void append_objects(char *out, uint64_t count, const struct hp_class *cls)
{
    char name[HP_LABEL_SIZE];
    hp_source_name(cls, true, name, sizeof name);
    if (count == 1)
        APPEND(out, "%s", starts_with_vowel(name) ? "an" : "a");
    else
        append_count(out, count);
    APPEND(out, " %s", name);
}

/* Writes a reference without its package, which --clear and --exclude accept too. */
static void append_reference(char *out, const struct hp_ownership *ownership, uint32_t number)
{
    const struct hp_named_reference *reference = hp_reference(&ownership->references, number);
    const char *name = reference->name, *space = strrchr(name, ' '), *member = strrchr(name, '.');
    const char *start = space ? space + 1 : name, *simple = start;
    for (const char *at = start; reference->kind != HPROF_HOLDER_VARIABLE && member && at < member;
         at++)
        if (*at == '.')
            simple = at + 1;
    APPEND(out, "%.*s%s", (int)(start - name), name, simple);
}

/* A field of the JDK means little without the program's own reference that leads to it. */
static void append_context(char *out, const struct hp_ownership *ownership,
                           const struct hp_holder *holder)
{
    const struct hp_anchor *anchor = hp_anchor_of(&ownership->attribution, holder->node);
    if (anchor->reference != holder->reference)
        return;
    while (anchor->outer && hp_reference(&ownership->references, anchor->reference)->is_of_jdk)
        anchor = &ownership->attribution.anchors.items[anchor->outer];
    if (anchor->reference == holder->reference ||
        hp_reference(&ownership->references, anchor->reference)->is_of_jdk)
        return;
    bool is_thread =
        hp_reference(&ownership->references, anchor->reference)->kind >= HPROF_HOLDER_LOCAL;
    APPEND(out, is_thread ? " of a " : " of ");
    append_reference(out, ownership, anchor->reference);
}

/* Whether the holder refers to another collection, which has the suspect's as one of its values. */
static bool is_nested(const struct hp_ownership *ownership, const struct hp_structure *structure,
                      const struct hp_holder *holder)
{
    if (!structure->is_collection || holder->anchors > 1 || structure->node == holder->node)
        return false;
    if (hp_anchor_of(&ownership->attribution, structure->node)->node != holder->node)
        return false;
    const struct hp_class *inner = hp_class_of(ownership->heap, structure->node);
    return hp_is_collection(inner) && hp_is_collection(hp_class_of(ownership->heap, holder->node));
}

static void append_structure(char *out, const struct hp_ownership *ownership,
                             const struct hp_suspect *suspect, const struct hp_holder *holder)
{
    const struct hprof_heap *heap = ownership->heap;
    const struct hp_structure *structure = &suspect->structure;
    const struct hp_class *element = structure->element_class;
    const struct hp_class *cls =
        hp_class_of(heap, structure->is_collection ? structure->node : holder->node);
    uint64_t entries = holder->anchors > 1 ? suspect->elements : structure->entries;
    if (element == cls && !structure->is_collection) {
        APPEND(out, "%s", holder->anchors > 1 ? "" : "a linked structure of ");
        append_objects(out, entries, element);
        return;
    }
    if (is_nested(ownership, structure, holder)) {
        append_objects(out, 1, hp_class_of(heap, holder->node));
        APPEND(out, " with ");
    }
    append_objects(out, holder->anchors, cls);
    if (!element || !entries || entries == HPROF_ABSENT)
        return;
    bool counts_entries = structure->is_collection && holder->anchors == 1;
    APPEND(out, counts_entries ? " of " : " with ");
    if (counts_entries && structure->is_mixed) {
        append_count(out, entries);
        APPEND(out, " entries such as ");
        entries = 1;
    }
    append_objects(out, entries, element);
}

static bool is_many_threads(const struct hp_ownership *ownership, const struct hp_holder *holder)
{
    return hp_reference(&ownership->references, holder->reference)->kind == HPROF_HOLDER_THREAD &&
           holder->anchors > 1;
}

/* These write the first sentence up to and including its verb. */

static void append_holder_subject(char *out, const struct hp_ownership *ownership,
                                  const struct hp_suspect *suspect)
{
    const struct hp_holder *holder = &suspect->holders.list.items[0];
    enum hprof_holder_kind kind = hp_reference(&ownership->references, holder->reference)->kind;
    if (is_many_threads(ownership, holder)) {
        char reference[HP_DESCRIPTION_SIZE] = "";
        append_reference(reference, ownership, holder->reference);
        append_count(out, holder->anchors);
        APPEND(out, " threads%s hold", strchr(reference, ' '));
        return;
    }
    bool is_phrase = kind == HPROF_HOLDER_THREAD_LOCAL || kind >= HPROF_HOLDER_LOCAL;
    APPEND(out, "%s", is_phrase ? "The " : "");
    append_reference(out, ownership, holder->reference);
    append_context(out, ownership, holder);
    APPEND(out, ", ");
    append_structure(out, ownership, suspect, holder);
    APPEND(out, ", holds");
}

static void append_plain_subject(char *out, const struct hprof_heap *heap,
                                 const struct hp_suspect *suspect)
{
    const struct hp_class *as_class = hp_as_class(heap, suspect->node);
    bool is_one = suspect->count == 1;
    if (suspect->kind == HPROF_SUSPECT_LOADERS) {
        append_count(out, suspect->count);
        APPEND(out, " dead class %s (", is_one ? "loader" : "loaders");
        char name[HP_LABEL_SIZE];
        hp_source_name(hp_class_of(heap, suspect->node), true, name, sizeof name);
        APPEND(out, "%s) %s", name, is_one ? "holds" : "hold");
    } else if (as_class && is_one) {
        APPEND(out, "The class %s holds", as_class->public.name);
    } else {
        append_objects(out, suspect->count, hp_class_of(heap, suspect->node));
        *out = (char)toupper((unsigned char)*out);
        APPEND(out, is_one ? " holds" : " hold");
    }
}

static void append_other_holders(char *out, const struct hp_ownership *ownership,
                                 const struct hp_suspect *suspect)
{
    bool is_loaders = suspect->kind == HPROF_SUSPECT_LOADERS;
    size_t first = is_loaders ? 0 : 1, count = suspect->holders.list.count;
    size_t end = hp_min(count, first + NAMED_HOLDERS);
    if (count <= first)
        return;
    if (is_loaders)
        APPEND(out, suspect->count == 1 ? " It is pinned by " : " They are pinned by ");
    else if (is_many_threads(ownership, &suspect->holders.list.items[0]))
        APPEND(out, " That memory is also held by ");
    else
        APPEND(out, " It is also held by ");
    for (size_t i = first; i < end; i++) {
        APPEND(out, "%s", i == first ? "" : i + 1 == count ? " and " : ", ");
        append_reference(out, ownership, suspect->holders.list.items[i].reference);
    }
    if (count > end)
        APPEND(out, " and %zu more", count - end);
    APPEND(out, ".");
}

/* HotSpot dumps the head of its list of pending references as a JNI global root. */
static bool is_pending_list(const struct hp_ownership *ownership, const struct hp_holder *holder)
{
    struct hp_object head;
    if (hp_reference(&ownership->references, holder->reference)->kind != HPROF_HOLDER_ROOT)
        return false;
    return hp_object_of(ownership->heap, holder->node, &head) &&
           hp_is_pending_reference(ownership->heap, &head);
}

static void append_pending_list(char *out, const struct hp_ownership *ownership,
                                const struct hp_suspect *suspect)
{
    for (size_t i = 0; i < suspect->holders.list.count; i++) {
        const struct hp_holder *holder = &suspect->holders.list.items[i];
        if (!is_pending_list(ownership, holder))
            continue;
        APPEND(out, " The ");
        append_reference(out, ownership, holder->reference);
        APPEND(out, " is the collector's list of pending references, which empties by itself.");
    }
}

static void append_remarks(char *out, const struct hp_suspect *suspect)
{
    const struct hp_loader *loader = suspect->loader;
    if (loader && loader->evidence)
        APPEND(out, " The evidence%s: %s.", suspect->count == 1 ? "" : " for one of them",
               loader->evidence);
    if (loader && loader->family)
        APPEND(out, " It defines %s, as other loaders do.", loader->family->public.name);
    if (suspect->structure.bound != HPROF_ABSENT) {
        APPEND(out, " It is bounded, with a limit of ");
        append_count(out, suspect->structure.bound);
        APPEND(out, ", so its size may be intended.");
    }
    if (hp_suspect_awaits_finalizers(suspect))
        APPEND(out,
               " Objects of %s are waiting for the finalizer thread, which is blocked or too slow.",
               suspect->referent_class->public.name);
    else if (hp_suspect_is_mostly_weak(suspect))
        APPEND(out, " Most of it is held only by %s references, so the collector can free it.",
               hp_weakness(suspect->reference_class));
}

void hp_suspect_description(const struct hp_ownership *ownership, const struct hp_suspect *suspect,
                            uint64_t reachable_bytes, char out[HP_DESCRIPTION_SIZE])
{
    double percent = 100.0 * (double)suspect->retained / (double)hp_max(reachable_bytes, 1);
    *out = '\0';
    if (suspect->kind != HPROF_SUSPECT_LOADERS && suspect->holders.list.count)
        append_holder_subject(out, ownership, suspect);
    else
        append_plain_subject(out, ownership->heap, suspect);
    APPEND(out, " %.1f%% of the reachable heap.", percent);
    append_other_holders(out, ownership, suspect);
    append_pending_list(out, ownership, suspect);
    append_remarks(out, suspect);
}
