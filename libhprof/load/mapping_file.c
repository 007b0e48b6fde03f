#include "load/mapping_file.h"

#include "base/append.h"
#include "base/system.h"
#include "load/mapping_parser.h"

#include <xxhash.h>

#define READ_BYTES (1 << 16)
#define MAX_MAPPING_BYTES (1u << 30)
#define TITLE_SIZE 256
#define UTF16_MARK_BYTES 2

struct text {
    char *items;
    size_t count, capacity;
};

/* PowerShell writes UTF-16 when its output is redirected. Any other file is taken as UTF-8. */
static enum hprof_encoding encoding_of(const struct text *text)
{
    if (text->count >= UTF16_MARK_BYTES && !memcmp(text->items, "\xff\xfe", UTF16_MARK_BYTES))
        return HPROF_ENCODING_UTF16_LE;
    if (text->count >= UTF16_MARK_BYTES && !memcmp(text->items, "\xfe\xff", UTF16_MARK_BYTES))
        return HPROF_ENCODING_UTF16_BE;
    return HPROF_ENCODING_UTF8;
}

/* It stops early in a binary file, such as a dump given by mistake, which the parser rejects. */
static bool read_all(struct hprof_heap *heap, int fd, const char *title, struct text *text)
{
    for (;;) {
        if (!HP_RESERVE(text, text->count + READ_BYTES + 1))
            return hp_no_memory(heap);
        char *block = text->items + text->count;
        ssize_t length = read(fd, block, READ_BYTES);
        if (length < 0 && errno == EINTR)
            continue;
        if (length < 0)
            return hp_fail_system(&heap->error, "cannot read the %s", title);
        text->count += (size_t)length;
        if (text->count > MAX_MAPPING_BYTES)
            return hp_fail(&heap->error, HPROF_ERROR_LIMIT, "the %s exceeds the limit of 1 GiB",
                           title);
        if (!length || (encoding_of(text) == HPROF_ENCODING_UTF8 && memchr(block, 0, length)))
            return true;
    }
}

static bool convert_to_utf8(struct hprof_heap *heap, struct text *text)
{
    enum hprof_encoding encoding = encoding_of(text);
    if (encoding == HPROF_ENCODING_UTF8)
        return true;
    const uint8_t *units = (const uint8_t *)text->items;
    size_t length = hprof_text_decode(units, text->count, encoding, NULL, 0);
    char *converted = hp_malloc(length + 1);
    if (!converted)
        return hp_no_memory(heap);
    hprof_text_decode(units, text->count, encoding, converted, length + 1);
    free(text->items);
    *text = (struct text){converted, length, length + 1};
    return true;
}

static bool read_file(struct hprof_heap *heap, const char *title, struct text *text)
{
    int fd = hp_open(heap->options.mapping, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return hp_fail_system(&heap->error, "cannot open the %s", title);
    bool was_read = read_all(heap, fd, title, text);
    close(fd);
    return was_read && convert_to_utf8(heap, text);
}

static bool copy_text(struct hprof_heap *heap, struct text *text)
{
    size_t length = strlen(heap->options.mapping_text);
    if (!HP_RESERVE(text, length + 1))
        return hp_no_memory(heap);
    memcpy(text->items, heap->options.mapping_text, length);
    text->count = length;
    return true;
}

bool hp_load_mapping(struct hprof_heap *heap)
{
    struct hprof_heap_options *options = &heap->options;
    if (!options->mapping && !options->mapping_text)
        return true;
    if (options->mapping && options->mapping_text)
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, "give mapping or mapping_text, not both");
    heap->mapping = hp_heap_alloc(heap, sizeof *heap->mapping);
    if (!heap->mapping)
        return false;
    char title[TITLE_SIZE] = "mapping";
    if (options->mapping)
        hp_append(title, sizeof title, " file %s", options->mapping);

    struct text text = {0};
    bool was_read = options->mapping ? read_file(heap, title, &text) : copy_text(heap, &text);
    options->mapping = options->mapping_text = NULL; /* They belong to the caller. */
    heap->mapping->text = text.items;
    if (!was_read)
        return false;
    text.items[text.count] = '\0';
    heap->mapping->hash = XXH3_64bits(text.items, text.count);
    return hp_parse_mapping(heap, text.count, title);
}
