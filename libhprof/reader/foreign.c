/* Names the files that people bring in place of a dump, and says what to do with each. */
#include "base/bytes.h"
#include "reader/framing.h"

#define MAGIC(text) text, sizeof(text) - 1
#define MANGLED_GZIP "a gzip file that a text-mode transfer mangled; copy it again in binary mode"
#define BANNER_SAMPLE 4096
#define MANGLE_SAMPLE (256 << 10)

static const struct {
    size_t offset;
    const char *magic;
    size_t length;
    const char *message;
} foreign[] = {
    {0, MAGIC("PK"), "a zip archive; unzip it and name the dump inside"},
    {257, MAGIC("ustar"), "a tar archive; unpack it with tar -xf and name the dump inside"},
    {0, MAGIC("\x28\xb5\x2f\xfd"), "compressed with zstd; run unzstd on it first"},
    {0,
     MAGIC("\xfd"
           "7zXZ"),
     "compressed with xz; run unxz on it first"},
    {0, MAGIC("BZh"), "compressed with bzip2; run bunzip2 on it first"},
    {0, MAGIC("\x04\x22\x4d\x18"), "compressed with lz4; run unlz4 on it first"},
    {0, MAGIC("7z\xbc\xaf"), "a 7z archive; unpack it and name the dump inside"},
    {0, MAGIC("FLR\0"), "a JFR recording; read it with jfr print, or take a heap dump"},
    {2, MAGIC("portable heap dump"),
     "an OpenJ9 portable heap dump (PHD); open it in Eclipse MAT with the DTFJ plug-in"},
    {0,
     MAGIC("\x7f"
           "ELF"),
     "an ELF core file or program; jhsdb jmap --binaryheap --exe JAVA --core FILE makes a dump "
     "from a core"},
    {0, MAGIC("\xff\xfeJ\0A\0V\0A"),
     "a dump that a text-mode redirection turned into UTF-16; copy it again in binary mode"},
    {0, MAGIC("\xef\xbb\xbfJAVA"), "a dump that was saved as text; copy it again in binary mode"},
    {0, MAGIC("SkFWQSBQUk9G"), "a dump in base64; run base64 -d on it first"},
    {0, MAGIC("H4sI"), "a gzip file in base64; run base64 -d on it first"},
    {0, MAGIC("\x1f\xef\xbf\xbd"), MANGLED_GZIP},
    {0, MAGIC("\x1f\xc2\x8b"), MANGLED_GZIP},
    {0, MAGIC("\xff\xfe\x1f\0"), MANGLED_GZIP},
    {0, MAGIC("\xef\xbb\xbf\x1f"), MANGLED_GZIP},
    {0, MAGIC("version https://git-lfs"), "a Git LFS pointer; run git lfs pull"},
    {0, MAGIC("JAVA PROFILE 1.0.1, created"),
     "the hprof agent's text report; run the agent with format=b"},
    {0, MAGIC("\x1c\0\0\0\0"),
     "one part (.p0, .p1, ...) of an unfinished dump; join them with cat FILE FILE.p* > "
     "whole.hprof"},
};

bool hp_is_gzip(const uint8_t *bytes, uint64_t length)
{
    return length >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b;
}

bool hp_check_magic(const uint8_t *bytes, uint64_t length, struct hprof_error *error)
{
    static const char ours[] = "JAVA PROFILE ";
    if (!length)
        return hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0,
                          "the file is empty; was the disk full when the dump was written?");
    if (hp_is_gzip(bytes, length))
        return true;
    bool begins_right = !memcmp(bytes, ours, hp_min(length, sizeof ours - 1));
    for (size_t i = 0; i < HP_COUNT(foreign); i++)
        if (foreign[i].offset + foreign[i].length <= length &&
            !(begins_right && foreign[i].offset) &&
            !memcmp(bytes + foreign[i].offset, foreign[i].magic, foreign[i].length))
            return hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0, "not an HPROF dump: this is %s",
                              foreign[i].message);
    const uint8_t *late = memmem(bytes, hp_min(length, BANNER_SAMPLE), MAGIC("JAVA PROFILE 1.0"));
    if (late && !begins_right)
        return hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0,
                          "the dump begins only at offset %td, behind other output such as a "
                          "banner; tail -c +%td FILE > clean.hprof drops that",
                          late - bytes, late - bytes + 1);
    return begins_right || hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0,
                                      "not an HPROF dump: offset 0 does not hold \"JAVA PROFILE\"");
}

/* What a text-mode transfer did to these bytes, or NULL. Binary data has all values in plenty. */
static const char *signs_of_mangling(const uint8_t *bytes, uint64_t length)
{
    uint64_t newlines = 0, after_return = 0, replacements = 0, never_in_utf8 = 0;
    uint64_t high = 0, widened = 0;
    for (uint64_t i = 2; i < length; i++) {
        newlines += bytes[i] == '\n';
        after_return += bytes[i] == '\n' && bytes[i - 1] == '\r';
        replacements += bytes[i] == 0xbd && bytes[i - 1] == 0xbf && bytes[i - 2] == 0xef;
        never_in_utf8 += bytes[i] >= 0xf5 || bytes[i] == 0xc0;
        high += bytes[i - 1] >= 0x80;
        widened += (bytes[i - 1] & 0xfe) == 0xc2 && (bytes[i] & 0xc0) == 0x80;
    }
    if (widened > 16 && high <= 2 * widened + 1)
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
    while (walk.offset < MANGLE_SAMPLE && hp_walk_next(&walk, &frame)) {
        if (!frame.garbled)
            continue;
        const char *signs =
            signs_of_mangling(reader->source.bytes, hp_min(reader->source.length, MANGLE_SAMPLE));
        return !signs || hp_fail_at(error, HPROF_ERROR_CORRUPT, frame.offset,
                                    "a text-mode transfer mangled this dump (%s, and the record at "
                                    "offset %llu is broken); copy it again in binary mode, and "
                                    "without a terminal (no -t for docker, kubectl or ssh)",
                                    signs, (unsigned long long)frame.offset);
    }
    return true;
}
