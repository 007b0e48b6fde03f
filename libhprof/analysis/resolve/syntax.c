#include "analysis/resolve/syntax.h"

#include "analysis/object_model/handle.h"
#include "base/append.h"

#include <hprof/reader.h>

#define PUNCTUATION ".[]()\"' \t\r\n"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define UNIT_DIGITS 4
#define QUOTED_SIZE 200

size_t hp_path_name_length(const char *text)
{
    return strcspn(text, PUNCTUATION);
}

static enum hprof_status expected(const struct hp_path_cursor *cursor, const char *what,
                                  struct hprof_error *error)
{
    char quoted[QUOTED_SIZE] = "";
    hp_append(quoted, sizeof quoted, "%s", cursor->text);
    return hp_reject(error, HPROF_ERROR_MISUSE,
                     "'%s' is not an id, a class name or a path such as App.CACHE[\"key\"].items[3]"
                     ": expected %s at position %td",
                     quoted, what, cursor->at - cursor->text + 1);
}

static void take(struct hp_path_cursor *cursor, size_t length, struct hp_path_step *step)
{
    memcpy(step->text + step->length, cursor->at, length);
    step->length += length;
    step->text[step->length] = '\0';
    cursor->at += length;
}

static bool skip(struct hp_path_cursor *cursor, char wanted)
{
    if (*cursor->at != wanted)
        return false;
    cursor->at++;
    return true;
}

static enum hprof_status read_field(struct hp_path_cursor *cursor, struct hp_path_step *step,
                                    struct hprof_error *error)
{
    step->kind = HP_PATH_FIELD;
    bool is_qualified = skip(cursor, '(');
    take(cursor, is_qualified ? strcspn(cursor->at, ")") : hp_path_name_length(cursor->at), step);
    if (!step->length)
        return expected(cursor, "a name", error);
    return !is_qualified || skip(cursor, ')') ? HPROF_OK : expected(cursor, "')'", error);
}

/* Reads a whole run of \uXXXX escapes, because two of them may be one character. */
static bool read_code_units(struct hp_path_cursor *cursor, struct hp_path_step *step)
{
    uint8_t units[HP_PATH_SIZE / 2];
    size_t bytes = 0;
    while (!strncmp(cursor->at, "\\u", 2) && strspn(cursor->at + 2, HEX_DIGITS) >= UNIT_DIGITS) {
        char digits[UNIT_DIGITS + 1] = "";
        memcpy(digits, cursor->at + 2, UNIT_DIGITS);
        hp_store16(units + bytes, (uint16_t)strtoul(digits, NULL, 16));
        bytes += 2;
        cursor->at += 2 + UNIT_DIGITS;
    }
    if (bytes)
        step->length +=
            hprof_text_decode(units, bytes, HPROF_ENCODING_UTF16_BE, step->text + step->length,
                              sizeof step->text - step->length);
    return bytes;
}

static bool read_escape(struct hp_path_cursor *cursor, struct hp_path_step *step)
{
    static const char letters[] = "\"'\\bfnrt", meanings[] = "\"'\\\b\f\n\r\t";
    const char *letter = cursor->at[1] ? strchr(letters, cursor->at[1]) : NULL;
    if (!letter)
        return read_code_units(cursor, step);
    step->text[step->length++] = meanings[letter - letters];
    cursor->at += 2;
    return true;
}

static enum hprof_status read_string(struct hp_path_cursor *cursor, struct hp_path_step *step,
                                     struct hprof_error *error)
{
    const char stops[] = {*cursor->at++, '\\', '\0'};
    step->kind = HP_PATH_STRING;
    for (;;) {
        take(cursor, strcspn(cursor->at, stops), step);
        if (skip(cursor, stops[0]))
            return HPROF_OK;
        if (!*cursor->at)
            return expected(cursor, "a closing quote", error);
        if (!read_escape(cursor, step))
            return expected(cursor, "an escape such as \\\\, \\\", \\n or \\u00e9", error);
    }
}

/* A shell removes the quotes of an unquoted ["a key"], so a word may contain spaces. */
static enum hprof_status read_word(struct hp_path_cursor *cursor, struct hp_path_step *step,
                                   struct hprof_error *error)
{
    step->kind = HP_PATH_WORD;
    take(cursor, strcspn(cursor->at, "[]\""), step);
    while (step->length && step->text[step->length - 1] == ' ')
        step->text[--step->length] = '\0';
    return step->length ? HPROF_OK : expected(cursor, "an index or a key", error);
}

static enum hprof_status read_subscript(struct hp_path_cursor *cursor, struct hp_path_step *step,
                                        struct hprof_error *error)
{
    cursor->at += strspn(cursor->at, " ");
    bool is_quoted = *cursor->at == '"' || *cursor->at == '\'';
    enum hprof_status status =
        is_quoted ? read_string(cursor, step, error) : read_word(cursor, step, error);
    if (status)
        return status;
    cursor->at += strspn(cursor->at, " ");
    return skip(cursor, ']') ? HPROF_OK : expected(cursor, "']'", error);
}

enum hprof_status hp_path_next(struct hp_path_cursor *cursor, struct hp_path_step *step,
                               struct hprof_error *error)
{
    step->length = 0;
    if (skip(cursor, '['))
        return read_subscript(cursor, step, error);
    if (skip(cursor, '.') || cursor->at == cursor->text)
        return read_field(cursor, step, error);
    return expected(cursor, "'.' or '['", error);
}

enum hprof_status hp_path_check(struct hp_path_cursor cursor, struct hprof_error *error)
{
    if (strlen(cursor.text) >= HP_PATH_SIZE)
        return hp_reject(error, HPROF_ERROR_MISUSE, "a path must be shorter than %d bytes",
                         HP_PATH_SIZE);
    struct hp_path_step step;
    while (*cursor.at || cursor.at == cursor.text) {
        enum hprof_status status = hp_path_next(&cursor, &step, error);
        if (status)
            return status;
    }
    return HPROF_OK;
}
