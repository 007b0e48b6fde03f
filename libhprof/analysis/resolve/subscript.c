#include "analysis/resolve/subscript.h"

#include "analysis/object_model/handle.h"
#include "base/append.h"
#include "java/value.h"

#include <errno.h>
#include <inttypes.h>

#define KEY_LIST_SIZE 240
#define LISTED_KEYS 8

/* A map may have both 1 and "1". The key of the type that was typed wins over the other. */
enum key_match {
    MATCH_NONE,
    MATCH_AS_TEXT,
    MATCH_EXACT
};

/* A subscript, with each meaning that it can have. */
struct subscript {
    const struct hp_path_step *step;
    bool is_integer, is_real;
    int64_t integer;
    double real;
    uint64_t id; /* It is 0 unless the word begins with 0x. */
};

static struct subscript interpret(const struct hp_path_step *step)
{
    struct subscript subscript = {.step = step};
    if (step->kind != HP_PATH_WORD)
        return subscript;
    char *end;
    bool is_hex = !strncmp(step->text, "0x", 2);
    errno = 0;
    subscript.integer = strtoll(step->text, &end, is_hex ? 16 : 10);
    subscript.is_integer = !errno && end > step->text && (!*end || !strcmp(end, "L"));
    subscript.real = strtod(step->text, &end);
    subscript.is_real = !*end;
    uint64_t id = strtoull(step->text, &end, 16);
    subscript.id = is_hex && !*end ? id : 0;
    return subscript;
}

bool hp_string_equals_step(struct hprof_handle object, const struct hp_path_step *step)
{
    /* There is room for one more character, so a longer string cannot look equal. */
    char text[HP_PATH_SIZE + 4];
    size_t length;
    if (hprof_object_string(object, text, step->length + 5, &length, NULL))
        return false;
    return length == step->length && !memcmp(text, step->text, length);
}

static bool box_equals(const struct hprof_datum *box, const struct subscript *subscript)
{
    if (box->type == HPROF_TYPE_BOOLEAN || box->type == HPROF_TYPE_CHAR)
        return false; /* Their labels are compared instead. */
    if (box->type == HPROF_TYPE_FLOAT)
        return subscript->is_real && (float)subscript->real == (float)box->as.real;
    if (box->type == HPROF_TYPE_DOUBLE)
        return subscript->is_real && subscript->real == box->as.real;
    return subscript->is_integer && subscript->integer == box->as.integer;
}

static bool is_enum_constant(struct hprof_handle key, const char *name)
{
    struct hp_object object;
    char text[HP_PATH_SIZE];
    if (hp_handle_decode(key, &object, NULL))
        return false;
    return hp_enum_name(object.cls->heap, &object, text, sizeof text) && !strcmp(text, name);
}

static enum key_match match_key(struct hprof_handle key, const struct subscript *subscript)
{
    const struct hp_path_step *step = subscript->step;
    bool is_word = step->kind == HP_PATH_WORD;
    if (!key.id)
        return is_word && !strcmp(step->text, "null") ? MATCH_EXACT : MATCH_NONE;
    if (key.id == subscript->id)
        return MATCH_EXACT;
    if (!hprof_object_string(key, NULL, 0, NULL, NULL)) {
        if (!hp_string_equals_step(key, step))
            return MATCH_NONE;
        return is_word ? MATCH_AS_TEXT : MATCH_EXACT;
    }
    struct hprof_datum box;
    if (!hprof_object_unbox(key, &box, NULL) && box_equals(&box, subscript))
        return MATCH_EXACT;
    if (is_enum_constant(key, step->text))
        return is_word ? MATCH_EXACT : MATCH_AS_TEXT;
    char label[HP_PATH_SIZE];
    if (hprof_object_label(key, label, sizeof label, NULL) || strcmp(label, step->text) != 0)
        return MATCH_NONE;
    return is_word ? MATCH_EXACT : MATCH_AS_TEXT;
}

static void list_key(const struct hprof_item *entry, char list[KEY_LIST_SIZE])
{
    if (entry->index == LISTED_KEYS)
        hp_append(list, KEY_LIST_SIZE, ", " HP_ELLIPSIS);
    if (entry->index >= LISTED_KEYS)
        return;
    char label[HP_SHORT_TEXT_SIZE];
    if (hprof_object_label(entry->key, label, sizeof label, NULL))
        hp_primitive_text(HPROF_TYPE_OBJECT, entry->key.id, label);
    hp_append(list, KEY_LIST_SIZE, "%s%s", entry->index ? ", " : "", label);
}

static enum hprof_status find_key(struct hprof_iterator *entries, const struct hprof_item *entry,
                                  const struct subscript *subscript, struct hprof_datum *out,
                                  struct hprof_error *error)
{
    char list[KEY_LIST_SIZE] = "";
    enum key_match best = MATCH_NONE;
    uint64_t count = 0;
    for (; entry && best != MATCH_EXACT; entry = hprof_iterator_next(entries), count++) {
        enum key_match match = match_key(entry->key, subscript);
        if (match > best) {
            best = match;
            *out = entry->value;
        }
        list_key(entry, list);
    }
    if (best)
        return HPROF_OK;
    return hp_not_found(error, "the map has no key '%.80s'; it has %" PRIu64 ": %s",
                        subscript->step->text, count, list);
}

static enum hprof_status reject_index(const struct subscript *subscript, uint64_t length,
                                      struct hprof_error *error)
{
    if (!length)
        return hp_not_found(error, "it is empty, so it has no [%.80s]", subscript->step->text);
    return hp_not_found(error, "it has no [%.80s]; it takes an index from 0 to %" PRIu64,
                        subscript->step->text, length - 1);
}

static enum hprof_status find_position(struct hprof_iterator *entries,
                                       const struct hprof_item *entry,
                                       const struct subscript *subscript, struct hprof_datum *out,
                                       struct hprof_error *error)
{
    uint64_t count = 0;
    for (; entry; entry = hprof_iterator_next(entries), count++) {
        if (subscript->is_integer && (uint64_t)subscript->integer == count) {
            *out = entry->value;
            return out->type ? HPROF_OK : hp_reject_redacted(error);
        }
    }
    return reject_index(subscript, count, error);
}

static enum hprof_status read_element(const struct hp_object *array,
                                      const struct subscript *subscript, struct hprof_datum *out,
                                      struct hprof_error *error)
{
    const struct hprof_heap *heap = array->cls->heap;
    uint64_t index = (uint64_t)subscript->integer;
    if (!subscript->is_integer || index >= array->count)
        return reject_index(subscript, array->count, error);
    if (!array->data)
        return hp_not_found(error, "the dump leaves out the elements of this array");
    return hp_datum_read(heap, array->cls->public.element_type,
                         hp_array_element(heap, array, index), out, error);
}

enum hprof_status hp_follow_subscript(struct hprof_handle handle, const struct hp_path_step *step,
                                      struct hprof_datum *out, struct hprof_error *error)
{
    struct hp_object object;
    enum hprof_status status = hp_handle_decode(handle, &object, error);
    if (status)
        return status;
    struct subscript subscript = interpret(step);
    if (handle.cls->element_type)
        return read_element(&object, &subscript, out, error);
    struct hprof_iterator *entries = hprof_object_iterate_entries(handle, error);
    if (!entries)
        return error->status;
    const struct hprof_item *first = hprof_iterator_next(entries);
    bool is_map = first && first->has_key;
    status = (is_map ? find_key : find_position)(entries, first, &subscript, out, error);
    hprof_iterator_close(entries);
    if (status && is_map && object.cls->heap->file.redacted)
        return hp_reject_redacted(error);
    return status;
}
