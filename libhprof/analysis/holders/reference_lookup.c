#include "analysis/holders/reference_lookup.h"

#include "base/append.h"
#include "base/system.h"
#include "index/nodes.h"
#include "index/offsets.h"
#include "index/statics.h"
#include "java/class_names.h"
#include "java/holding.h"
#include "model/class_glob.h"
#include "model/class_table.h"
#include "model/mapping.h"
#include "model/roots.h"

#include <ctype.h>
#include <strings.h>

#define SUGGESTIONS_SIZE 240

/* Returns the field or method that a spelling ends in. Javadoc and method references differ. */
static const char *member_of(const char *spelling)
{
    const char *member = spelling + strlen(spelling);
    while (member > spelling && !strchr(".#: ", member[-1]))
        member--;
    return member;
}

/* ---- Candidates ---- */

static void add_members(struct hp_reference_table *table, const struct hp_class *cls,
                        const char *member)
{
    struct hprof_heap *heap = table->heap;
    for (const struct hp_field *field = cls->fields; field < cls->fields + cls->field_count;
         field++)
        if (field->public.type == HPROF_TYPE_OBJECT && !strcasecmp(field->public.name, member))
            hp_reference_of_field(table, field);
    struct hprof_record record;
    hp_class_record(heap, cls, &record);
    for (struct hprof_member each; hprof_members_next(&record.as.class_dump.statics, &each);) {
        const char *name =
            each.type == HPROF_TYPE_OBJECT ? hp_static_name(heap, cls, each.name_id, "") : NULL;
        if (name && !strcasecmp(name, member))
            hp_reference_of_static(table, cls, each.name_id);
    }
}

static void add_edges(struct hp_reference_table *table, uint32_t node)
{
    struct hp_object object;
    if (!hp_object_of(table->heap, node, &object))
        return;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, table->heap, &object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);)
        hp_reference_of_edge(table, &object, &edge);
}

/* The table holds only what has been asked for, so all possible matches are added first. */
static bool add_candidates(struct hp_reference_table *table, const char *typed)
{
    struct hprof_heap *heap = table->heap;
    bool *has_named_slots = hp_calloc(heap->classes.count + 1ull, sizeof *has_named_slots);
    if (!has_named_slots)
        return hp_no_memory(heap);
    const char *dot = strrchr(typed, '.'), *member = dot ? dot + 1 : member_of(typed);
    HP_FOR_EACH_CLASS (cls, heap) {
        add_members(table, cls, member);
        has_named_slots[cls->index] = hp_is_thread_local_entry(cls) || hp_is_variable_class(cls) ||
                                      cls->extras >> HP_EXTRA_ENTRIES & 1 ||
                                      cls->extras >> HP_EXTRA_ATTRIBUTES & 1;
    }
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (has_named_slots[hp_node_type(heap, node)])
            add_edges(table, node);
    free(has_named_slots);
    for (uint64_t i = 0; i < heap->file.root_records.count; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        hp_reference_of_root(table, &root);
    }
    if (heap->summary.roots_inferred)
        hp_reference_of_root(table, NULL);
    return !heap->error.status;
}

/* ---- Matching ---- */

enum strictness {
    EXACTLY,
    IN_ANY_PACKAGE,
    LOOSELY,
};

static char normalized(char letter, enum strictness strictness)
{
    if (strictness != LOOSELY)
        return letter;
    return (char)(letter == '$' || letter == '/' ? '.' : tolower((unsigned char)letter));
}

static bool are_equal(const char *a, const char *b, size_t length, enum strictness strictness)
{
    for (size_t i = 0; i < length; i++)
        if (normalized(a[i], strictness) != normalized(b[i], strictness))
            return false;
    return true;
}

/* Returns the length of the words that come before the class, as in "local in ". */
static size_t prefix_length(const char *spelling)
{
    const char *space = strrchr(spelling, ' ');
    return space ? (size_t)(space + 1 - spelling) : 0;
}

static bool matches(const char *typed, const char *name, enum strictness strictness)
{
    size_t prefix = prefix_length(typed), length = strlen(typed), full_length = strlen(name);
    if (length > full_length || (strictness == EXACTLY && length != full_length))
        return false;
    if (prefix != prefix_length(name) || !are_equal(typed, name, prefix, strictness))
        return false;
    const char *rest = name + full_length - (length - prefix);
    bool is_whole = rest == name + prefix;
    if (!is_whole && (!strchr(".$'", rest[-1]) || !strpbrk(typed, "./")))
        return false;
    return are_equal(typed + prefix, rest, length - prefix, strictness);
}

/* ---- Suggestions ---- */

/* Returns the class that was typed, or null unless there is just one such class. */
static const struct hp_class *typed_class(struct hprof_heap *heap, const char *typed)
{
    const char *dot = strrchr(typed, '.');
    if (!dot)
        return NULL;
    char class_name[HP_NAME_SIZE] = "";
    const struct hprof_class *found;
    hp_append(class_name, sizeof class_name, "%.*s", (int)(dot - typed), typed);
    return hprof_heap_find_class(heap, class_name, &found, NULL) ? NULL : hp_class_from(found);
}

/* Lists the reference fields that the class declares. */
static void suggest_fields(struct hprof_heap *heap, const struct hp_class *cls, char *out)
{
    if (!hp_index_require(heap, &hp_statics_part))
        return;
    struct hp_static_fields statics = hp_statics_of(heap, cls);
    for (uint32_t i = 0; i < statics.count; i++) {
        const struct hprof_field *field = &statics.items[i].public;
        if (field->type == HPROF_TYPE_OBJECT && !hp_is_synthetic_static(field->name))
            hp_append(out, SUGGESTIONS_SIZE, "%s%s", *out ? ", " : "", field->name);
    }
    for (const struct hp_field *field = cls->fields; field < cls->fields + cls->field_count;
         field++)
        if (field->public.type == HPROF_TYPE_OBJECT)
            hp_append(out, SUGGESTIONS_SIZE, "%s%s", *out ? ", " : "", field->public.name);
}

/* Lists the inherited field that was typed, under the class that declares it. */
static void suggest_declarer(const struct hp_class *cls, const char *member, char *out)
{
    struct hp_field_cursor fields = hp_fields_of(cls);
    for (struct hp_slot slot; !*out && hp_fields_next(&fields, &slot);) {
        const struct hprof_field *field = &slot.field->public;
        if (slot.type == HPROF_TYPE_OBJECT && !strcasecmp(field->name, member))
            hp_append(out, SUGGESTIONS_SIZE, "%s.%s", field->declared_by->name, field->name);
    }
}

/* A field is similar to those of its name. Any other reference is similar to those of its kind. */
static bool is_similar(const char *typed, const struct hp_named_reference *reference)
{
    size_t prefix = prefix_length(typed);
    if (!prefix || reference->kind == HPROF_HOLDER_ROOT)
        return !strcasecmp(member_of(typed), member_of(reference->name));
    return !strncasecmp(typed, reference->name, prefix);
}

/* Lists the program's own references before the JDK's. */
static void suggest_similar(const struct hp_reference_table *table, const char *typed, char *out)
{
    for (int is_of_jdk = 0; is_of_jdk <= 1; is_of_jdk++) {
        for (uint32_t i = 1; i < table->references.count; i++) {
            const struct hp_named_reference *reference = hp_reference(table, i);
            if (reference->is_of_jdk == is_of_jdk && is_similar(typed, reference))
                hp_append(out, SUGGESTIONS_SIZE, "%s%s", *out ? ", " : "", reference->name);
        }
    }
}

/* Returns the words that lead up to the suggestions, which are appended to `out`. */
static const char *suggest(const struct hp_reference_table *table, const char *typed, char *out)
{
    const struct hp_class *cls = typed_class(table->heap, typed);
    if (cls)
        suggest_declarer(cls, member_of(typed), out);
    if (*out)
        return "that field is inherited, and is spelled ";
    if (cls)
        suggest_fields(table->heap, cls, out);
    if (*out)
        return "that class declares ";
    suggest_similar(table, typed, out);
    return *out ? "try " : "a field is spelled Class.field, with the class that declares it";
}

static uint32_t fail_without_match(const struct hp_reference_table *table, const char *typed)
{
    char suggestions[SUGGESTIONS_SIZE] = "";
    const char *advice = suggest(table, typed, suggestions);
    return hp_fail(&table->heap->error, HPROF_ERROR_NOT_FOUND,
                   "no reference is spelled '%.150s'; %s%s", typed, advice, suggestions);
}

uint32_t hp_find_reference(struct hp_reference_table *table, const char *given)
{
    struct hprof_heap *heap = table->heap;
    char copy[HP_NAME_SIZE] = "", typed[HP_NAME_SIZE];
    hp_append(copy, sizeof copy, "%s", given);
    hp_stable_class_name(copy, typed);
    if (!add_candidates(table, typed))
        return 0;
    for (enum strictness strictness = EXACTLY; *typed && strictness <= LOOSELY; strictness++) {
        uint32_t found = 0;
        for (uint32_t i = 1; i < table->references.count; i++) {
            if (!matches(typed, hp_reference(table, i)->name, strictness))
                continue;
            if (found)
                return hp_fail(&heap->error, HPROF_ERROR_NOT_FOUND,
                               "'%.100s' could be %.160s or %.160s; give the full name", typed,
                               hp_reference(table, found)->name, hp_reference(table, i)->name);
            found = i;
        }
        if (found)
            return found;
    }
    return fail_without_match(table, given);
}
