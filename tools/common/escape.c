#include "common/escape.h"

#include <wchar.h>

#define MALFORMED UINT32_MAX
#define MAX_UTF8_BYTES 4
#define MAX_CODE_POINT 0x10ffff
#define DIGITS "0123456789"

struct character {
    uint32_t code;
    size_t length;
};

static struct character first_character(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return (struct character){(unsigned char)*text, 1};
    wchar_t code;
    size_t length = mbrtowc(&code, text, strnlen(text, MAX_UTF8_BYTES), &(mbstate_t){0});
    if (length > MAX_UTF8_BYTES || code > MAX_CODE_POINT)
        return (struct character){MALFORMED, 1};
    return (struct character){code, length};
}

static bool is_unsafe(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool bidirectional = code == 0x61c || code == 0x200e || code == 0x200f ||
                         (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool line_separator = code == 0x2028 || code == 0x2029;
    return control || bidirectional || line_separator || code == MALFORMED;
}

/* Returns the length of the prefix that no format needs to escape, which is usually all of it. */
static size_t plain_prefix_length(const char *text)
{
    static const bool special[128] = {
        ['"'] = true, ['\\'] = true, [','] = true, [';'] = true, ['<'] = true, [0x7f] = true};
    size_t length = 0;
    while ((signed char)text[length] >= ' ' && !special[(unsigned char)text[length]])
        length++;
    return length;
}

static void add_for_terminal(struct buffer *out, const char *text, struct character character)
{
    if (!is_unsafe(character.code))
        buffer_add(out, text, character.length);
    else if (*text == '\n' || *text == '\t' || *text == '\r')
        buffer_puts(out, *text == '\n' ? "\\n" : *text == '\t' ? "\\t" : "\\r");
    else if (character.length == 1)
        buffer_printf(out, "\\x%02x", (unsigned char)*text);
    else
        buffer_printf(out, "\\u%04x", character.code);
}

static void add_in_csv_quotes(struct buffer *out, const char *text, struct character character)
{
    if (character.code == '"')
        buffer_put(out, '"');
    add_for_terminal(out, text, character);
}

static void add_in_json(struct buffer *out, const char *text, struct character character)
{
    if (character.code == MALFORMED) {
        buffer_puts(out, "\\ufffd");
    } else if (is_unsafe(character.code) || character.code == '<') {
        buffer_printf(out, "\\u%04x", character.code);
    } else {
        if (character.code == '"' || character.code == '\\')
            buffer_put(out, '\\');
        buffer_add(out, text, character.length);
    }
}

static void add_each(struct buffer *out, const char *text,
                     void (*add)(struct buffer *, const char *, struct character))
{
    for (;;) {
        size_t length = plain_prefix_length(text);
        buffer_add(out, text, length);
        text += length;
        if (!*text)
            return;
        struct character character = first_character(text);
        add(out, text, character);
        text += character.length;
    }
}

void escape_terminal(struct buffer *out, const char *text)
{
    add_each(out, text, add_for_terminal);
}

static bool is_negative_number(const char *text)
{
    if (*text++ != '-' || !strspn(text, DIGITS))
        return false;
    text += strspn(text, DIGITS ".");
    if (*text == 'e' || *text == 'E')
        text += 1 + (text[1] == '-' || text[1] == '+');
    return !text[strspn(text, DIGITS)];
}

static bool starts_formula(const char *text)
{
    while (*text == ' ')
        text++;
    return (*text == '=' || *text == '+' || *text == '-' || *text == '@') &&
           !is_negative_number(text);
}

void escape_csv(struct buffer *out, const char *text)
{
    size_t length = plain_prefix_length(text);
    /* Spreadsheets in some locales split cells at semicolons. */
    bool quoted = text[length] && strpbrk(text, "\",;");
    if (quoted)
        buffer_put(out, '"');
    if (starts_formula(text))
        buffer_put(out, '\'');
    buffer_add(out, text, length);
    if (text[length])
        add_each(out, text + length, add_in_csv_quotes);
    if (quoted)
        buffer_put(out, '"');
}

void escape_json(struct buffer *out, const char *text)
{
    buffer_put(out, '"');
    add_each(out, text, add_in_json);
    buffer_put(out, '"');
}

void escape_shell(struct buffer *out, const char *text)
{
    static const char bare[] = DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-./:,";
    if (*text && !text[strspn(text, bare)]) {
        buffer_puts(out, text);
        return;
    }
    buffer_put(out, '\'');
    while (*text) {
        struct character character = first_character(text);
        if (character.code == '\'')
            buffer_puts(out, "'\\''");
        else if (!is_unsafe(character.code))
            buffer_add(out, text, character.length);
        else
            for (size_t i = 0; i < character.length; i++)
                buffer_printf(out, "'$'\\x%02x''", (unsigned char)text[i]);
        text += character.length;
    }
    buffer_put(out, '\'');
}

static size_t character_width(struct character character)
{
    int width = character.length == 1 ? 1 : wcwidth((wchar_t)character.code);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        struct character character = first_character(text);
        width += character_width(character);
        text += character.length;
    }
    return width;
}

size_t text_fit(const char *text, size_t width)
{
    size_t length = 0;
    while (text[length]) {
        struct character character = first_character(text + length);
        if (character_width(character) > width)
            break;
        width -= character_width(character);
        length += character.length;
    }
    return length;
}

size_t text_break(const char *text, size_t width)
{
    size_t length = text_fit(text, width);
    if (!text[length])
        return length;
    for (size_t end = length; end > length / 3; end--)
        if (text[end] == ' ')
            return end;
    for (size_t end = length; end > length / 2; end--)
        if (strchr("._$/", text[end - 1]))
            return end;
    return length ? length : first_character(text).length;
}

void text_wrap(struct buffer *out, const char *text, size_t indent, size_t width)
{
    for (;;) {
        size_t length = width > indent ? text_break(text, width - indent) : strlen(text);
        buffer_add(out, text, length);
        buffer_put(out, '\n');
        text += length + strspn(text + length, " ");
        if (!*text)
            return;
        buffer_repeat(out, ' ', indent);
    }
}
