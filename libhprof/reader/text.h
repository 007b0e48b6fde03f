/* Reads a dump's text one character at a time, with the decoder behind hprof_text_decode(). */
#ifndef HP_READER_TEXT_H
#define HP_READER_TEXT_H

#include <hprof/reader.h>

#define HP_REPLACEMENT_CHARACTER 0xfffd
#define HP_REPLACEMENT_UTF8 "\xef\xbf\xbd"

struct hp_text_input {
    const uint8_t *at, *end;
    enum hprof_encoding encoding;
};

static inline bool hp_is_utf16(enum hprof_encoding encoding)
{
    return encoding == HPROF_ENCODING_UTF16_BE || encoding == HPROF_ENCODING_UTF16_LE;
}

/* Takes a code point from input that is not empty. Malformed input gives the replacement. */
uint32_t hp_text_next(struct hp_text_input *in);

#endif
