/* The one decoder for a dump's text: UTF8 records, and Java strings in each of their encodings. */
#include "reader/text.h"

#include <string.h>

#define SYMBOL_FOR_NUL 0x2400
#define MAX_CODE_POINT 0x10ffff
#define FIRST_SUPPLEMENTARY 0x10000

/* In UTF-16, a supplementary character is a high and a low surrogate, each with ten of its bits. */
#define HIGH_SURROGATE 0xd800
#define LOW_SURROGATE 0xdc00
#define SURROGATE_BITS 10
#define SURROGATE_MASK ((1u << SURROGATE_BITS) - 1)

/* In UTF-8, each byte after the first has the bits 10 and then six bits of the character. */
#define CONTINUATION 0x80
#define CONTINUATION_BITS 6
#define CONTINUATION_MASK ((1u << CONTINUATION_BITS) - 1)
#define MAX_CONTINUATIONS 3
#define MAX_LEAD_BYTE 0xf4

/* The forms of UTF-8, indexed by their number of continuation bytes. */
static const struct {
    uint8_t lead;
    uint32_t min_code;
} forms[MAX_CONTINUATIONS + 1] = {{0, 0}, {0xc0, 0x80}, {0xe0, 0x800}, {0xf0, FIRST_SUPPLEMENTARY}};

/* Modified UTF-8 encodes NUL in two bytes and a supplementary character as two surrogates. */
static uint32_t take_utf8(struct hp_text_input *in)
{
    uint32_t code = *in->at++;
    if (code < forms[1].min_code)
        return code;
    if (code < forms[1].lead || code > MAX_LEAD_BYTE)
        return HP_REPLACEMENT_CHARACTER;
    unsigned more = 1;
    while (more < MAX_CONTINUATIONS && code >= forms[more + 1].lead)
        more++;
    code &= CONTINUATION_MASK >> more;
    for (unsigned i = 0; i < more; i++) {
        if (in->at == in->end || (*in->at & ~CONTINUATION_MASK) != CONTINUATION)
            return HP_REPLACEMENT_CHARACTER;
        code = code << CONTINUATION_BITS | (*in->at++ & CONTINUATION_MASK);
    }
    bool is_nul = more == 1 && code == 0;
    bool is_valid = code >= forms[more].min_code && code <= MAX_CODE_POINT;
    return is_nul || is_valid ? code : HP_REPLACEMENT_CHARACTER;
}

static uint32_t take_unit(struct hp_text_input *in)
{
    if (in->encoding == HPROF_ENCODING_UTF8)
        return take_utf8(in);
    uint32_t first = *in->at++;
    if (in->encoding == HPROF_ENCODING_LATIN1)
        return first;
    if (in->at == in->end)
        return HP_REPLACEMENT_CHARACTER;
    uint32_t second = *in->at++;
    return in->encoding == HPROF_ENCODING_UTF16_BE ? first << 8 | second : second << 8 | first;
}

uint32_t hp_text_next(struct hp_text_input *in)
{
    uint32_t high = take_unit(in);
    if (high < HIGH_SURROGATE || high > (LOW_SURROGATE | SURROGATE_MASK))
        return high;
    struct hp_text_input rest = *in;
    uint32_t low = high < LOW_SURROGATE && rest.at < rest.end ? take_unit(&rest) : 0;
    if ((low & ~SURROGATE_MASK) != LOW_SURROGATE)
        return HP_REPLACEMENT_CHARACTER;
    *in = rest;
    return FIRST_SUPPLEMENTARY +
           ((high & SURROGATE_MASK) << SURROGATE_BITS | (low & SURROGATE_MASK));
}

static size_t encode(uint32_t code, uint8_t out[MAX_CONTINUATIONS + 1])
{
    size_t more = 0;
    while (more < MAX_CONTINUATIONS && code >= forms[more + 1].min_code)
        more++;
    for (size_t i = more; i; i--, code >>= CONTINUATION_BITS)
        out[i] = (uint8_t)(CONTINUATION | (code & CONTINUATION_MASK));
    out[0] = (uint8_t)(forms[more].lead | code);
    return more + 1;
}

/* Most text needs no decoding. Returns the length of the beginning that does not. */
static size_t copy_ascii(const uint8_t *text, size_t length, char *out)
{
    size_t copied = 0;
    for (; copied < length && text[copied] && text[copied] < forms[1].min_code; copied++)
        out[copied] = (char)text[copied];
    return copied;
}

size_t hprof_text_decode(const uint8_t *text, size_t length, enum hprof_encoding encoding,
                         char *out, size_t capacity)
{
    bool has_ascii_bytes = encoding == HPROF_ENCODING_UTF8 || encoding == HPROF_ENCODING_LATIN1;
    size_t written = has_ascii_bytes && capacity
                         ? copy_ascii(text, length < capacity ? length : capacity - 1, out)
                         : 0;
    size_t needed = written;
    struct hp_text_input in = {length ? text + written : text, length ? text + length : text,
                               encoding};
    while (in.at != in.end) {
        uint8_t bytes[MAX_CONTINUATIONS + 1];
        uint32_t code = hp_text_next(&in);
        size_t size = encode(code ? code : SYMBOL_FOR_NUL, bytes);
        needed += size;
        if (needed < capacity) {
            memcpy(out + written, bytes, size);
            written = needed;
        }
    }
    if (capacity)
        out[written] = '\0';
    return needed;
}
