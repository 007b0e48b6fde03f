/* The one decoder for a dump's text: UTF8 records, and Java strings in each of their encodings. */
#include <hprof/reader.h>
#include <string.h>

#define REPLACEMENT 0xfffd
#define SYMBOL_FOR_NUL 0x2400

struct input {
    const uint8_t *at, *end;
    enum hprof_encoding encoding;
};

/* Modified UTF-8 spells NUL in two bytes and a supplementary character as two surrogates. */
static uint32_t take_utf8(struct input *in)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t code = *in->at++;
    if (code < 0x80)
        return code;
    if (code < 0xc0 || code > 0xf4)
        return REPLACEMENT;
    unsigned more = code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
    code &= 0x3fu >> more;
    for (unsigned i = 0; i < more; i++) {
        if (in->at == in->end || (*in->at & 0xc0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (*in->at++ & 0x3f);
    }
    bool is_nul = more == 1 && code == 0;
    return is_nul || (code >= least[more] && code <= 0x10ffff) ? code : REPLACEMENT;
}

static uint32_t take_unit(struct input *in)
{
    if (in->encoding == HPROF_ENCODING_UTF8)
        return take_utf8(in);
    uint32_t first = *in->at++;
    if (in->encoding == HPROF_ENCODING_LATIN1)
        return first;
    if (in->at == in->end)
        return REPLACEMENT;
    uint32_t second = *in->at++;
    return in->encoding == HPROF_ENCODING_UTF16_BE ? first << 8 | second : second << 8 | first;
}

static uint32_t take_character(struct input *in)
{
    uint32_t high = take_unit(in);
    if ((high & ~0x7ffu) != 0xd800)
        return high ? high : SYMBOL_FOR_NUL;
    struct input rest = *in;
    uint32_t low = high < 0xdc00 && rest.at < rest.end ? take_unit(&rest) : 0;
    if ((low & ~0x3ffu) != 0xdc00)
        return REPLACEMENT;
    *in = rest;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static size_t encode(uint32_t code, uint8_t out[4])
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    for (size_t i = more; i; i--, code >>= 6)
        out[i] = (uint8_t)(0x80 | (code & 0x3f));
    out[0] = (uint8_t)(leads[more] | code);
    return more + 1;
}

size_t hprof_text_decode(const uint8_t *text, size_t length, enum hprof_encoding encoding,
                         char *out, size_t capacity)
{
    struct input in = {text, length ? text + length : text, encoding};
    size_t needed = 0, written = 0;
    while (in.at != in.end) {
        uint8_t bytes[4];
        size_t size = encode(take_character(&in), bytes);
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
