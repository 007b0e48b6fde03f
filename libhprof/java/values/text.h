/* Builds the text of a value as snprintf does: it writes what fits, and counts all of it. */
#ifndef HP_JAVA_VALUES_TEXT_H
#define HP_JAVA_VALUES_TEXT_H

#include "java/strings.h"

struct hp_text {
    char *out;
    size_t capacity;
    bool is_measured; /* Without this, `length` is exact only while it is below `capacity`. */
    size_t length;
};

static inline bool hp_text_is_cut(const struct hp_text *text)
{
    return text->length >= text->capacity;
}

/* Whether nothing that is added from now on can change the result. */
static inline bool hp_text_is_finished(const struct hp_text *text)
{
    return hp_text_is_cut(text) && !text->is_measured;
}

void hp_text_string(struct hp_text *text, struct hp_string string);
void hp_text_ascii(struct hp_text *text, const char *ascii, size_t length);
/* Adds a few numbers or words, which take at most 127 bytes. */
HP_PRINTF(2, 3) void hp_text_printf(struct hp_text *text, const char *format, ...);

/*
 * Whether the bytes are printable UTF-8, which the zeros of a half-filled buffer may follow. If so,
 * `string` is that text. With `is_prefix`, the last character may be incomplete.
 */
bool hp_bytes_as_string(const uint8_t *bytes, size_t count, bool is_prefix,
                        struct hp_string *string);
/* Adds "0x" and two digits for each byte. */
void hp_text_hex(struct hp_text *text, const uint8_t *bytes, size_t count);

#endif
