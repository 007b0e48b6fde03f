/* Finds where a path starts, and follows its steps. In this file only a caller's `error` is null.
 */
#include "analysis/object_model/handle.h"
#include "analysis/resolve/subscript.h"
#include "base/append.h"

#include <ctype.h>

#define MAX_CLASS_WORDS 32 /* Each word that might end a class name costs a search. */
#define NAME_LIST_SIZE 240
#define QUOTED_PATH_BYTES 100
#define MAX_ID_DIGITS 16

/* ---- Steps ---- */

static void list_statics(const struct hprof_class *cls, char list[NAME_LIST_SIZE])
{
    for (; cls; cls = cls->super) {
        struct hprof_iterator *statics = hprof_class_iterate_statics(cls, NULL);
        for (const struct hprof_item *item; (item = hprof_iterator_next(statics));)
            if (*item->field->name != '<') /* The VM invents the statics in angle brackets. */
                hp_append(list, NAME_LIST_SIZE, "%s%s", *list ? ", " : "", item->field->name);
        hprof_iterator_close(statics);
    }
}

static enum hprof_status read_static(const struct hprof_class *cls, const char *name,
                                     struct hprof_datum *out, struct hprof_error *error)
{
    enum hprof_status status = hprof_class_static(cls, name, out, error);
    if (status != HPROF_ERROR_NOT_FOUND)
        return status;
    char list[NAME_LIST_SIZE] = "";
    list_statics(cls, list);
    hp_append(error->message, sizeof error->message, "; it has %s", *list ? list : "no statics");
    return status;
}

/* The objects of runtimes other than Java may have attributes in place of fields. */
static bool read_attribute(struct hprof_handle object, const struct hp_path_step *step,
                           struct hprof_datum *out)
{
    if (!hp_class_from(object.cls)->extras)
        return false;
    struct hprof_iterator *edges = hprof_object_iterate_outgoing(object, NULL);
    const struct hprof_item *edge;
    while ((edge = hprof_iterator_next(edges)))
        if (edge->kind == HPROF_VIA_ATTRIBUTE && hp_string_equals_step(edge->key, step))
            break;
    bool found = edge;
    if (found)
        *out = (struct hprof_datum){HPROF_TYPE_OBJECT, .as.object = edge->object};
    hprof_iterator_close(edges);
    return found;
}

static enum hprof_status read_length(struct hprof_handle array, struct hprof_datum *out,
                                     struct hprof_error *error)
{
    uint64_t length;
    enum hprof_status status = hprof_object_length(array, &length, error);
    if (!status)
        *out = (struct hprof_datum){HPROF_TYPE_INT, .as.integer = (int64_t)length};
    return status;
}

static enum hprof_status follow_field(struct hprof_handle object, const struct hp_path_step *step,
                                      struct hprof_datum *out, struct hprof_error *error)
{
    const struct hprof_class *itself = hprof_object_as_class(object);
    if (itself)
        return read_static(itself, step->text, out, error);
    if (object.cls && object.cls->element_type && !strcmp(step->text, "length"))
        return read_length(object, out, error);
    enum hprof_status status = hprof_object_field(object, step->text, out, error);
    return status && object.cls && read_attribute(object, step, out) ? HPROF_OK : status;
}

static enum hprof_status follow(const struct hp_path_step *step, struct hprof_datum *value,
                                struct hprof_error *error)
{
    if (value->type != HPROF_TYPE_OBJECT)
        return hp_not_found(error, "it is a primitive %s, so no step can follow it",
                            hprof_type_name(value->type));
    if (step->kind == HP_PATH_FIELD)
        return follow_field(value->as.object, step, value, error);
    return hp_follow_subscript(value->as.object, step, value, error);
}

/* Begins the message with the end of the steps that did work. */
static void name_last_good_step(const struct hp_path_cursor *cursor, struct hprof_error *error)
{
    const char *from = cursor->at - hp_min((size_t)(cursor->at - cursor->text), QUOTED_PATH_BYTES);
    while (from < cursor->at && (*from & 0xc0) == 0x80)
        from++;
    if (from == cursor->at)
        return;
    char message[sizeof error->message] = "";
    hp_append(message, sizeof message, "%s%.*s: %s", from > cursor->text ? HP_ELLIPSIS : "",
              (int)(cursor->at - from), from, error->message);
    memcpy(error->message, message, sizeof message);
}

static enum hprof_status follow_all(struct hp_path_cursor cursor, struct hprof_datum *value,
                                    struct hprof_error *error)
{
    struct hp_path_step step;
    while (*cursor.at) {
        const struct hp_path_cursor before = cursor;
        enum hprof_status status = hp_path_next(&cursor, &step, error);
        if (!status)
            status = follow(&step, value, error);
        if (status) {
            name_last_good_step(&before, error);
            return status;
        }
    }
    return HPROF_OK;
}

/* ---- The start ---- */

/* Reads an id as the commands print it, or as a JVM does: 0x7ff0a8c8, @7ff0a8c8 or 7ff0a8c8. */
static bool read_id(struct hp_path_cursor *cursor, uint64_t *id)
{
    const char *digits = cursor->text + (*cursor->text == '@');
    digits += strncasecmp(digits, "0x", 2) ? 0 : 2;
    size_t length = hp_path_name_length(digits);
    if (!length || length != strspn(digits, "0123456789abcdefABCDEF"))
        return false;
    if (length - strspn(digits, "0") > MAX_ID_DIGITS)
        return false;
    *id = strtoull(digits, NULL, 16);
    cursor->at = digits + length;
    return true;
}

/* Returns the length of the words and dots that begin the text, with an array class's brackets. */
static size_t dotted_length(const char *text)
{
    size_t length = text[0] == '[' && !strchr(text, ']') ? strspn(text, "[") : 0;
    length += hp_path_name_length(text + length);
    while (length && text[length] == '.' && hp_path_name_length(text + length + 1))
        length += 1 + hp_path_name_length(text + length + 1);
    while (length && !strncmp(text + length, "[]", 2))
        length += 2;
    return length;
}

static enum hprof_status find_class(struct hprof_heap *heap, const char *text, size_t length,
                                    const struct hprof_class **cls, struct hprof_error *error)
{
    char name[HP_PATH_SIZE];
    memcpy(name, text, length);
    name[length] = '\0';
    return hprof_heap_find_class(heap, name, cls, error);
}

static bool has_static(const struct hprof_class *cls, struct hp_path_cursor cursor)
{
    struct hp_path_step step;
    struct hprof_datum value;
    return !hp_path_next(&cursor, &step, NULL) && !hprof_class_static(cls, step.text, &value, NULL);
}

/* By convention a class's name is the first capitalized word, which is the best one to correct. */
static size_t conventional_class_length(const char *text, size_t dotted)
{
    for (size_t at = 0; at < dotted; at += strcspn(text + at, ".") + 1)
        if (isupper((unsigned char)text[at]))
            return hp_min(at + strcspn(text + at, "."), dotted);
    return dotted;
}

/*
 * Dots separate packages and fields alike, and a loosely spelled class name also takes a dot for a
 * dollar sign. So unless all the words are exactly a class's name, the class is the first one that
 * has the next word as a static. App.CACHE is then a field even beside a class App$Cache.
 */
static enum hprof_status start_at_class(struct hprof_heap *heap, struct hp_path_cursor *cursor,
                                        struct hprof_handle *start, struct hprof_error *error)
{
    const char *text = cursor->text;
    size_t dotted = (size_t)(cursor->at - text);
    const struct hprof_class *cls, *whole;
    (void)find_class(heap, text, dotted, &whole, NULL);
    if (whole && strlen(whole->name) == dotted && !strncmp(whole->name, text, dotted))
        return hprof_class_object(whole, start, error);

    size_t conventional = conventional_class_length(text, dotted), longest = 0;
    size_t length = strcspn(text, ".");
    for (unsigned words = 1; length < dotted && words < MAX_CLASS_WORDS; words++) {
        cursor->at = text + length;
        if (!find_class(heap, text, length, &cls, NULL)) {
            if (has_static(cls, *cursor))
                return hprof_class_object(cls, start, error);
            longest = length;
        }
        length += 1 + strcspn(text + length + 1, ".");
    }
    length = whole                               ? dotted
             : longest && conventional == dotted ? longest
                                                 : hp_max(longest, conventional);
    cursor->at = text + length;
    enum hprof_status status = find_class(heap, text, length, &cls, error);
    return status ? status : hprof_class_object(cls, start, error);
}

static enum hprof_status find_start(struct hprof_heap *heap, struct hp_path_cursor *cursor,
                                    struct hprof_handle *start, struct hprof_error *error)
{
    /* A word such as Feed is a class unless an object has that id. */
    uint64_t id;
    bool is_id = read_id(cursor, &id);
    is_id = is_id && (!isalpha((unsigned char)*cursor->text) || hp_node(heap, id));
    if (!is_id)
        cursor->at = cursor->text + dotted_length(cursor->text);
    enum hprof_status status = hp_path_check(*cursor, error);
    if (status)
        return status;
    if (is_id)
        return hprof_heap_find_object(heap, id, start, error);
    if (cursor->at == cursor->text || isdigit((unsigned char)*cursor->text))
        return hp_reject(error, HPROF_ERROR_MISUSE,
                         "'%.200s' does not begin with a class name or an object's id, such as "
                         "0x7ff0a8c8",
                         cursor->text);
    return start_at_class(heap, cursor, start, error);
}

static enum hprof_status finish(enum hprof_status status, const struct hprof_error *cause,
                                struct hprof_datum *out, struct hprof_error *error)
{
    if (status)
        *out = (struct hprof_datum){0};
    if (status && error)
        *error = *cause;
    return status;
}

enum hprof_status hprof_heap_resolve(struct hprof_heap *heap, const char *text,
                                     struct hprof_datum *out, struct hprof_error *error)
{
    struct hprof_error cause = {0};
    struct hp_path_cursor cursor = {text, text};
    *out = (struct hprof_datum){.type = HPROF_TYPE_OBJECT};
    enum hprof_status status = find_start(heap, &cursor, &out->as.object, &cause);
    if (!status)
        status = follow_all(cursor, out, &cause);
    return finish(status, &cause, out, error);
}

enum hprof_status hprof_object_resolve(struct hprof_handle object, const char *text,
                                       struct hprof_datum *out, struct hprof_error *error)
{
    struct hprof_error cause = {0};
    struct hp_path_cursor cursor = {text, text};
    *out = (struct hprof_datum){HPROF_TYPE_OBJECT, .as.object = object};
    enum hprof_status status = hp_path_check(cursor, &cause);
    if (!status)
        status = follow_all(cursor, out, &cause);
    return finish(status, &cause, out, error);
}
