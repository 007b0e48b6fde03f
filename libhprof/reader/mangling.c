#include "reader/mangling.h"

#include "reader/framing.h"

#define SAMPLE_BYTES (256 << 10)
#define MIN_WIDENED_BYTES 16 /* binary data may have this many two-byte sequences by chance */

/*
 * Describes what a text-mode transfer did to these bytes, or returns NULL. Binary data has plenty
 * of every byte value, so a conversion shows in the values that are missing or always come in
 * pairs.
 */
static const char *signs_of_mangling(const uint8_t *bytes, uint64_t length)
{
    uint64_t newlines = 0, after_return = 0, replacements = 0, never_in_utf8 = 0;
    uint64_t high = 0, widened = 0;
    for (uint64_t i = 2; i < length; i++) {
        newlines += bytes[i] == '\n';
        after_return += bytes[i] == '\n' && bytes[i - 1] == '\r';
        replacements += !memcmp(bytes + i - 2, "\xef\xbf\xbd", 3); /* U+FFFD */
        never_in_utf8 += bytes[i] >= 0xf5 || bytes[i] == 0xc0;
        high += bytes[i - 1] >= 0x80;
        /* In UTF-8, a Latin-1 character above 0x7f is 0xc2 or 0xc3 and a continuation byte. */
        widened += (bytes[i - 1] & 0xfe) == 0xc2 && (bytes[i] & 0xc0) == 0x80;
    }
    if (widened > MIN_WIDENED_BYTES && high <= 2 * widened + 1)
        return "Latin-1 became UTF-8";
    if (newlines && newlines == after_return)
        return "every LF became CR LF";
    return replacements && !never_in_utf8 ? "bytes that are not UTF-8 were replaced" : NULL;
}

bool hp_check_not_mangled(const struct hprof_reader *reader, struct hprof_error *error)
{
    struct hp_walk walk;
    struct hp_frame frame;
    hp_walk_begin(&walk, reader);
    walk.repairs = false;
    while (walk.offset < SAMPLE_BYTES && hp_walk_next(&walk, &frame)) {
        if (!frame.garbled)
            continue;
        const char *signs =
            signs_of_mangling(reader->source.bytes, hp_min(reader->source.length, SAMPLE_BYTES));
        if (!signs)
            return true;
        return hp_fail_at(error, HPROF_ERROR_CORRUPT, frame.offset,
                          "a text-mode transfer mangled this dump (%s, and the record at "
                          "offset %llu is broken); copy it again in binary mode, and "
                          "without a terminal (no -t for docker, kubectl or ssh)",
                          signs, (unsigned long long)frame.offset);
    }
    return true;
}
