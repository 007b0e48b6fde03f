#include "java/values/text.h"

#include <stdarg.h>
#include <stdio.h>

#define PIECE_SIZE 128
/* So many bytes are decoded beyond what fits, so that a cut never splits a character. */
#define DECODE_MARGIN 8

void hp_text_string(struct hp_text *text, struct hp_string string)
{
    if (hp_text_is_finished(text))
        return;
    size_t room = hp_text_is_cut(text) ? 0 : text->capacity - text->length;
    /* Every two bytes of input give at least one of output, so the rest cannot fit. */
    if (!text->is_measured && room < string.bytes / 2)
        string.bytes = hp_min(string.bytes, 2 * room + DECODE_MARGIN);
    char *out = room ? text->out + text->length : NULL;
    text->length += hprof_text_decode(string.data, string.bytes, string.encoding, out, room);
}

void hp_text_ascii(struct hp_text *text, const char *ascii, size_t length)
{
    hp_text_string(text, (struct hp_string){(const uint8_t *)ascii, length, HPROF_ENCODING_UTF8});
}

void hp_text_printf(struct hp_text *text, const char *format, ...)
{
    char piece[PIECE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    hp_text_ascii(text, piece, strlen(piece));
}

/* Returns the length of the printable character that begins with this byte, or 0 for none. */
static size_t printable_length(uint8_t lead)
{
    if (lead < 0x80)
        return (lead >= ' ' && lead != 0x7f) || lead == '\t' || lead == '\n' || lead == '\r';
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    return lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

/* The second byte rules out control characters, overlong forms, surrogates and excess. */
static bool is_well_formed(const uint8_t *bytes, size_t length)
{
    uint8_t lead = bytes[0];
    uint8_t lowest = lead == 0xc2 || lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] < lowest || bytes[i] > highest)
            return false;
        lowest = 0x80;
        highest = 0xbf;
    }
    return true;
}

bool hp_bytes_as_string(const uint8_t *bytes, size_t count, bool is_prefix,
                        struct hp_string *string)
{
    size_t end = 0;
    while (end < count && bytes[end]) {
        size_t length = printable_length(bytes[end]);
        if (length > count - end && is_prefix) {
            count = end;
            break;
        }
        if (!length || length > count - end || !is_well_formed(bytes + end, length))
            return false;
        end += length;
    }
    if (count && !end)
        return false;
    for (size_t i = end; i < count; i++)
        if (bytes[i])
            return false;
    *string = (struct hp_string){bytes, end, HPROF_ENCODING_UTF8};
    return true;
}

void hp_text_hex(struct hp_text *text, const uint8_t *bytes, size_t count)
{
    static const char digits[] = "0123456789abcdef";
    hp_text_ascii(text, "0x", 2);
    size_t done = 0;
    for (; done < count && !hp_text_is_cut(text); done++)
        hp_text_ascii(text, (char[]){digits[bytes[done] >> 4], digits[bytes[done] & 15]}, 2);
    text->length += 2 * (count - done);
}
