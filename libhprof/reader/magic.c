#include "reader/magic.h"

#include "base/base.h"

#include <string.h>

#define MAGIC(text) text, sizeof(text) - 1
#define MANGLED_GZIP "a gzip file that a text-mode transfer mangled; copy it again in binary mode"
#define SPLIT_ZIP \
    "the last part of a split zip archive; join them with cat NAME.z[0-9]* NAME.zip > whole.zip"
#define ZIP_END "PK\5\6"
#define ZIP_END_BYTES 22
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_BANNER_BYTES 4096
#define TEXT_SAMPLE_BYTES 512
#define MAX_QUOTED_BYTES 120
#define TAR_MAGIC_OFFSET 257

static const struct {
    size_t offset;
    const char *magic;
    size_t length;
    const char *message;
} formats[] = {
    {0, MAGIC("PK"), "a zip archive; unzip it and name the dump inside"},
    {TAR_MAGIC_OFFSET, MAGIC("ustar"),
     "a tar archive; unpack it with tar -xf and name the dump inside"},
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

/* The last part, which is the one named .zip, begins with any bytes but ends with its number. */
static bool is_last_part_of_zip(const uint8_t *bytes, uint64_t length)
{
    if (length < ZIP_END_BYTES)
        return false;
    const uint8_t *end = bytes + length - ZIP_END_BYTES;
    size_t number = strlen(ZIP_END);
    return !memcmp(end, MAGIC(ZIP_END)) && (end[number] || end[number + 1]);
}

/* Describes the kind of file, or returns NULL. A dump may hold any bytes after its beginning. */
static const char *identify(const uint8_t *bytes, uint64_t length, bool begins_like_dump)
{
    if (!begins_like_dump && is_last_part_of_zip(bytes, length))
        return SPLIT_ZIP;
    for (size_t i = 0; i < HP_COUNT(formats); i++) {
        size_t offset = formats[i].offset;
        if (offset + formats[i].length > length || (begins_like_dump && offset))
            continue;
        if (!memcmp(bytes + offset, formats[i].magic, formats[i].length))
            return formats[i].message;
    }
    return NULL;
}

static bool is_white_space(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

/* Text has no control characters. Most of it must be ASCII, or the quotation would say nothing. */
static bool is_text(const uint8_t *bytes, uint64_t length)
{
    uint64_t ascii = 0;
    for (uint64_t i = 0; i < length; i++) {
        if (bytes[i] < ' ' && !is_white_space(bytes[i]))
            return false;
        ascii += bytes[i] <= '~';
    }
    return ascii > length / 2;
}

/* Quotes one line of ASCII, in which each run of white space has become one space. */
static bool refuse_text(const uint8_t *bytes, uint64_t length, struct hprof_error *error)
{
    char quoted[MAX_QUOTED_BYTES + 1] = "";
    size_t used = 0, mark = strlen(BYTE_ORDER_MARK);
    bool has_mark = length >= mark && !memcmp(bytes, BYTE_ORDER_MARK, mark);
    for (uint64_t i = has_mark ? mark : 0; i < length && used < MAX_QUOTED_BYTES; i++) {
        if (is_white_space(bytes[i]))
            continue;
        if (used && is_white_space(bytes[i - 1]))
            quoted[used++] = ' ';
        if (used < MAX_QUOTED_BYTES)
            quoted[used++] = (char)(bytes[i] <= '~' ? bytes[i] : '?');
    }
    bool is_page = quoted[0] == '<' || quoted[0] == '{' || !strncmp(quoted, "[{", 2);
    return hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0,
                      "not an HPROF dump: this is text that begins \"%s\"%s", quoted,
                      is_page ? "; a download may have saved an error or login page, so fetch the "
                                "dump again"
                              : "");
}

bool hp_check_magic(const uint8_t *bytes, uint64_t length, struct hprof_error *error)
{
    if (!length)
        return hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0,
                          "the file is empty; was the disk full when the dump was written?");
    if (hp_is_gzip(bytes, length))
        return true;
    bool begins_like_dump = !memcmp(bytes, HP_MAGIC, hp_min(length, strlen(HP_MAGIC)));
    const char *format = identify(bytes, length, begins_like_dump);
    if (format)
        return hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0, "not an HPROF dump: this is %s",
                          format);
    if (begins_like_dump)
        return true;
    const uint8_t *late = memmem(bytes, hp_min(length, MAX_BANNER_BYTES), MAGIC(HP_MAGIC "1.0"));
    if (late)
        return hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0,
                          "the dump begins only at offset %td, after other output such as a "
                          "banner; tail -c +%td FILE > clean.hprof drops that",
                          late - bytes, late - bytes + 1);
    uint64_t sample = hp_min(length, TEXT_SAMPLE_BYTES);
    if (is_text(bytes, sample))
        return refuse_text(bytes, sample, error);
    return hp_fail_at(error, HPROF_ERROR_UNSUPPORTED, 0,
                      "not an HPROF dump: offset 0 does not hold \"JAVA PROFILE\"");
}
