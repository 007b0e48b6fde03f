#include "hprof-dump/print/names.h"

#include <search.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/message.h"

static int compare_ids(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Strings with the same id stay in file order. */
static int compare_strings(const void *left, const void *right)
{
    const struct named_string *a = left, *b = right;
    if (a->id != b->id)
        return compare_ids(a->id, b->id);
    return (a->text > b->text) - (a->text < b->text);
}

static int compare_classes(const void *left, const void *right)
{
    const struct named_class *a = left, *b = right;
    return compare_ids(a->id, b->id);
}

static size_t string_count(const struct names *names)
{
    return names->strings.length / sizeof(struct named_string);
}

const struct named_string *names_find_string(const struct names *names, uint64_t id)
{
    const struct named_string *strings = (const struct named_string *)names->strings.bytes;
    size_t low = 0, high = string_count(names);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strings[middle].id <= id)
            low = middle + 1;
        else
            high = middle;
    }
    return low && strings[low - 1].id == id ? &strings[low - 1] : NULL;
}

static struct named_class *find_class(const struct names *names, uint64_t id)
{
    struct named_class key = {.id = id};
    struct named_class **node = tfind(&key, &names->classes, compare_classes);
    return node ? *node : NULL;
}

const struct named_class *names_find_class(const struct names *names, uint64_t id)
{
    return find_class(names, id);
}

static struct named_class *find_or_add_class(struct names *names, uint64_t id)
{
    struct named_class *cls = find_class(names, id);
    if (cls)
        return cls;
    cls = allocate(1, sizeof *cls);
    cls->id = id;
    if (!tsearch(cls, &names->classes, compare_classes))
        exit_out_of_memory();
    return cls;
}

static void add_name(struct names *names, const struct hprof_record *record)
{
    if (record->kind == HPROF_RECORD_UTF8) {
        struct named_string string = {record->as.utf8.id, record->as.utf8.text,
                                      record->as.utf8.length};
        buffer_add(&names->strings, &string, sizeof string);
    } else if (record->kind == HPROF_RECORD_LOAD_CLASS) {
        struct named_class *cls = find_or_add_class(names, record->as.load_class.id);
        cls->name_id = record->as.load_class.name_id;
        cls->has_name = true;
    }
}

bool names_load(struct names *names, const struct hprof_reader *reader)
{
    *names = (struct names){.reader = reader};
    struct hprof_cursor *cursor = hprof_cursor_open(reader);
    if (!cursor)
        return report_failure("out of memory");
    for (const struct hprof_record *record; (record = hprof_cursor_next(cursor));) {
        add_name(names, record);
        hprof_cursor_skip_segment(cursor);
    }
    hprof_cursor_close(cursor);
    if (string_count(names))
        qsort(names->strings.bytes, string_count(names), sizeof(struct named_string),
              compare_strings);
    return true;
}

void names_add_class(struct names *names, const struct hprof_record *record)
{
    struct named_class *cls = find_or_add_class(names, record->as.class_dump.id);
    cls->super_id = record->as.class_dump.super_id;
    cls->fields = record->as.class_dump.fields;
    cls->has_fields = true;
}

void names_free(struct names *names)
{
    buffer_free(&names->strings);
    tdestroy(names->classes, free);
    names->classes = NULL;
}
