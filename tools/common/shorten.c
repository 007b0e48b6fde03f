#include "common/shorten.h"

#include <ctype.h>

#include "common/escape.h"

#define ELLIPSIS "..."
#define PACKAGE_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* Returns the length of "java" in "java.util.Map", or 0 if no class name follows the packages. */
static size_t package_word(const char *text)
{
    const char *at = text;
    for (size_t length; (length = strspn(at, PACKAGE_LETTERS)) && at[length] == '.';)
        at += length + 1;
    return at > text && isupper((unsigned char)*at) ? strcspn(text, ".") : 0;
}

/*
 * Abbreviates packages, as in "j.u.concurrent.Future", until `excess` columns are saved. Text from
 * the first quote on is a value, and stays as it is.
 */
static void add_with_initials(struct buffer *out, const char *text, size_t excess)
{
    for (size_t saved = 0; saved < excess && *text && *text != '"';) {
        size_t word = package_word(text);
        size_t length = word ? word + 1 : 1 + strcspn(text + 1, " \"");
        length += !word && text[length] == ' ';
        buffer_add(out, text, word ? 1 : length);
        if (word) {
            buffer_put(out, '.');
            saved += word - 1;
        }
        text += length;
    }
    buffer_puts(out, text);
}

/* Truncates a phrase at its end, but a name in its middle, because a name's end identifies it. */
static void add_truncated(struct buffer *out, const char *text, size_t width)
{
    size_t kept = width > strlen(ELLIPSIS) ? width - strlen(ELLIPSIS) : 0;
    size_t head_width = strpbrk(text, " \"") ? kept : kept / 3, tail_width = kept - head_width;
    const char *tail = text + text_fit(text, text_width(text) - tail_width);
    if (text_width(tail) > tail_width) /* A double-width character lies across the cut. */
        tail += text_fit(tail, 2);
    buffer_add(out, text, text_fit(text, head_width));
    buffer_puts(out, ELLIPSIS);
    buffer_puts(out, tail);
}

void text_shorten(struct buffer *out, const char *text, size_t width)
{
    struct buffer shorter = {0};
    size_t full = text_width(text);
    add_with_initials(&shorter, text, full > width ? full - width : 0);
    if (text_width(buffer_text(&shorter)) <= width)
        buffer_puts(out, shorter.bytes);
    else
        add_truncated(out, shorter.bytes, width);
    buffer_free(&shorter);
}
