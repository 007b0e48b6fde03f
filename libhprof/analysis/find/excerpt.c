#include "analysis/find/excerpt.h"

#include "base/append.h"
#include "reader/text.h"

/* These count bytes, or the units of UTF-16. No unit decodes to more than three bytes. */
#define EXCERPT_UNITS 200
#define UNITS_BEFORE_MATCH_END 60

#define LOW_SURROGATE_HIGH_BYTE 0xdc
#define MAX_CONTINUATIONS 3

static bool continues_character(const struct hp_string *text, size_t at)
{
    if (!at || at + hp_is_utf16(text->encoding) >= text->bytes)
        return false;
    if (text->encoding == HPROF_ENCODING_UTF8)
        return (text->data[at] & 0xc0) == 0x80;
    if (text->encoding == HPROF_ENCODING_LATIN1)
        return false;
    uint8_t high = text->data[at + (text->encoding == HPROF_ENCODING_UTF16_LE)];
    return (high & 0xfc) == LOW_SURROGATE_HIGH_BYTE;
}

static size_t character_start(const struct hp_string *text, size_t at, size_t width)
{
    for (unsigned i = 0; i < MAX_CONTINUATIONS && continues_character(text, at); i++)
        at -= width;
    return at;
}

/* Returns false if the part is not valid in its encoding. */
static bool quote(const struct hp_string *text, size_t match_end, char out[HP_EXCERPT_SIZE])
{
    size_t width = hp_is_utf16(text->encoding) ? 2 : 1;
    size_t first = 0;
    if (text->bytes > EXCERPT_UNITS * width)
        first = match_end - hp_min(match_end, UNITS_BEFORE_MATCH_END * width);
    size_t end = hp_min(text->bytes, first + EXCERPT_UNITS * width);
    first = character_start(text, first - first % width, width);
    end = character_start(text, end - end % width, width);

    char part[HP_EXCERPT_SIZE];
    hprof_text_decode(text->data + first, end - first, text->encoding, part, sizeof part);
    *out = '\0';
    hp_append(out, HP_EXCERPT_SIZE, "%s%s%s", first ? HP_ELLIPSIS : "", part,
              end + width <= text->bytes ? HP_ELLIPSIS : "");
    return !strstr(part, HP_REPLACEMENT_UTF8);
}

void hp_excerpt(struct hp_string text, size_t match_end, bool may_be_utf8,
                char out[HP_EXCERPT_SIZE])
{
    struct hp_string as_utf8 = {text.data, text.bytes, HPROF_ENCODING_UTF8};
    if (!may_be_utf8 || !quote(&as_utf8, match_end, out))
        quote(&text, match_end, out);
}
