/* Lists each map in a static field, with its number of entries and the value that retains most. */
#include <hprof/heap/object.h>
#include <inttypes.h>
#include <stdio.h>

/* Text from a dump may hold control characters, which must not reach a terminal. */
static void print_text(const char *text, char end)
{
    for (; *text; text++)
        putchar((unsigned char)*text < ' ' ? '?' : *text);
    putchar(end);
}

static void report_map(const struct hprof_field *field, struct hprof_handle map)
{
    uint64_t entries = 0, most_retained = 0, retained;
    struct hprof_item largest = {0};
    /* An object that is not a collection gives a null iterator, which has no items. */
    struct hprof_iterator *iterator = hprof_object_iterate_entries(map, NULL);
    for (const struct hprof_item *entry; (entry = hprof_iterator_next(iterator));) {
        if (!entry->has_key)
            break;
        entries++;
        if (hprof_object_retained(entry->object, &retained, NULL) == HPROF_OK &&
            retained > most_retained) {
            most_retained = retained;
            largest = *entry;
        }
    }
    hprof_iterator_close(iterator);
    if (!most_retained)
        return;
    char key[64];
    hprof_object_label(largest.key, key, sizeof key, NULL);
    print_text(field->declared_by->name, '.');
    print_text(field->name, '\t');
    printf("%" PRIu64 "\t%" PRIu64 "\t", entries, most_retained);
    print_text(largest.object.cls->name, '\t');
    print_text(key, '\n');
}

static void report_class(const struct hprof_class *cls, struct hprof_error *error)
{
    struct hprof_iterator *statics = hprof_class_iterate_statics(cls, error);
    for (const struct hprof_item *item; (item = hprof_iterator_next(statics));)
        report_map(item->field, item->object);
    hprof_iterator_close(statics);
}

int main(int count, char **arguments)
{
    struct hprof_error error = {0};
    struct hprof_heap *heap = hprof_heap_open(count > 1 ? arguments[1] : "app.hprof", NULL, &error);
    if (heap && !hprof_heap_prepare(heap, HPROF_PREPARE_DOMINATORS, &error)) {
        puts("map\tentries\tlargest value's bytes\tits class\tits key");
        struct hprof_iterator *classes = hprof_heap_iterate_classes(heap, NULL, &error);
        for (const struct hprof_item *item; (item = hprof_iterator_next(classes));)
            report_class(item->cls, &error);
        hprof_iterator_close(classes);
    }
    hprof_heap_close(heap);
    if (error.status)
        fprintf(stderr, "%s\n", error.message);
    return error.status != HPROF_OK;
}
