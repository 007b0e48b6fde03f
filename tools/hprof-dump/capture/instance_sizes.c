#include "hprof-dump/capture/instance_sizes.h"

#include <stdlib.h>

#include "common/call.h"
#include "hprof-dump/parse/histogram.h"

#define MAX_NAME_BYTES 4096

/* A class of the heap, and what the histogram rows with its name say about it. */
struct class_match {
    const struct hprof_class *cls;
    uint64_t rows;
    uint64_t size; /* 0 unless the row's bytes are a multiple of its count. */
};

/* The classes of the heap, sorted by name. */
struct class_matches {
    struct class_match *items;
    size_t count;
};

static bool add_class(void *buffer, const struct hprof_class *cls)
{
    struct class_match match = {.cls = cls};
    buffer_add(buffer, &match, sizeof match);
    return true;
}

/* Before the address in a hidden class's name, the histogram has a slash and the dump a plus. */
static int compare_names(const char *a, const char *b)
{
    for (;; a++, b++) {
        int first = *a == '/' ? '+' : (uint8_t)*a, second = *b == '/' ? '+' : (uint8_t)*b;
        if (first != second || !first)
            return first - second;
    }
}

static int compare_matches(const void *left, const void *right)
{
    const struct class_match *a = left, *b = right;
    return compare_names(a->cls->name, b->cls->name);
}

static struct class_match *find_match(struct class_matches matches, const char *name)
{
    struct class_match key = {.cls = &(struct hprof_class){.name = name}};
    return bsearch(&key, matches.items, matches.count, sizeof key, compare_matches);
}

static void match_row(struct class_matches matches, const struct histogram_row *row)
{
    char name[MAX_NAME_BYTES];
    if (hprof_text_decode((const uint8_t *)row->name.at, row->name.length, HPROF_ENCODING_UTF8,
                          name, sizeof name) >= sizeof name)
        return;
    struct class_match *match = find_match(matches, name);
    /* Up to JDK 14, the dump leaves the address out of a hidden class's name. */
    char *slash = strrchr(name, '/');
    if (!match && slash) {
        *slash = '\0';
        match = find_match(matches, name);
    }
    if (match) {
        match->rows++;
        match->size = row->count && row->bytes % row->count == 0 ? row->bytes / row->count : 0;
    }
}

static bool has_fixed_size(const struct hprof_class *cls)
{
    return !cls->element_type && strcmp(cls->name, "java.lang.Class") != 0 &&
           strcmp(cls->name, "jdk.internal.vm.StackChunk") != 0;
}

static bool has_unique_name(struct class_matches matches, size_t index)
{
    const struct class_match *match = &matches.items[index];
    if (index > 0 && compare_matches(match - 1, match) == 0)
        return false;
    return index + 1 == matches.count || compare_matches(match, match + 1) != 0;
}

static bool has_exact_size(struct class_matches matches, size_t index)
{
    const struct class_match *match = &matches.items[index];
    if (match->rows != 1 || !match->size || match->size > INT32_MAX)
        return false;
    return has_fixed_size(match->cls) && has_unique_name(matches, index);
}

static void collect_sizes(const struct buffer *classes, struct span histogram, struct buffer *sizes)
{
    struct class_matches matches = {(struct class_match *)classes->bytes,
                                    classes->length / sizeof *matches.items};
    if (!matches.count)
        return;
    qsort(matches.items, matches.count, sizeof *matches.items, compare_matches);
    for (struct histogram_row row; histogram_next(&histogram, &row);)
        match_row(matches, &row);
    for (size_t i = 0; i < matches.count; i++) {
        if (!has_exact_size(matches, i))
            continue;
        struct hprof_instance_size size = {matches.items[i].cls->id, matches.items[i].size};
        buffer_add(sizes, &size, sizeof size);
    }
}

bool instance_sizes_from_histogram(struct hprof_heap *heap, struct span histogram,
                                   struct buffer *sizes)
{
    struct buffer classes = {0};
    bool done = call_check(heap, hprof_heap_classes(heap, NULL, add_class, &classes)) == EXIT_DONE;
    if (done)
        collect_sizes(&classes, histogram, sizes);
    buffer_free(&classes);
    return done;
}
