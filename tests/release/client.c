/*
 * A program written against release 0.1.0. It queries the dump that it is given, writes two more,
 * and prints what it finds. Every option struct that it passes has garbage in its padding and after
 * its end. It prints no descriptions, because their wording may change.
 *
 * Each release records this program's output, so what it prints must never change.
 */
#include <hprof/heap.h>
#include <hprof/writer/gzip.h>
#include <hprof/writer/raw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GARBAGE 0xa5
#define ORDER_ID 0x10240
#define CACHE_ID 0x1040

/* Allocates an option struct of which only the size is set. The rest is garbage. */
#define DIRTY(type) ((struct type *)dirty(sizeof(struct type)))

/* Clears the members from `first` to `last`. */
#define CLEAR(options, first, last) \
    memset(&(options)->first, 0,    \
           (size_t)((char *)&(options)->last - (char *)&(options)->first) + sizeof(options)->last)
/* Clears the members that headers newer than 0.1.0 add after `last`, as an initializer would. */
#define CLEAR_NEWER(options, last) \
    clear_newer(options,           \
                (size_t)((char *)&(options)->last - (char *)(options)) + sizeof(options)->last)

struct memory_file {
    size_t length;
    unsigned char bytes[1 << 16];
};

static void *dirty(size_t size)
{
    static uint64_t slots[64][64];
    static size_t used;
    if (used == sizeof slots / sizeof slots[0] || size > sizeof slots[0])
        abort();
    void *options = memset(slots[used++], GARBAGE, sizeof slots[0]);
    return memcpy(options, &size, sizeof size);
}

static void clear_newer(void *options, size_t old_end)
{
    size_t size, alignment = _Alignof(uint64_t);
    size_t old_size = (old_end + alignment - 1) / alignment * alignment;
    memcpy(&size, options, sizeof size);
    if (size > old_size)
        memset((char *)options + old_size, 0, size - old_size);
}

static struct hprof_query *query(const char *class_glob, uint64_t limit, bool retained)
{
    struct hprof_query *query = DIRTY(hprof_query);
    query->class_glob = class_glob;
    query->limit = limit;
    query->retained = retained;
    query->no_values = false;
    CLEAR_NEWER(query, no_values);
    return query;
}

static struct hprof_tree_query *tree_query(uint64_t limit)
{
    struct hprof_tree_query *query = DIRTY(hprof_tree_query);
    CLEAR(query, id, no_values);
    CLEAR_NEWER(query, no_values);
    query->limit = limit;
    return query;
}

static struct hprof_vm_layout *layout(uint32_t header)
{
    struct hprof_vm_layout *layout = DIRTY(hprof_vm_layout);
    CLEAR(layout, header, array_base);
    CLEAR_NEWER(layout, array_base);
    layout->header = header;
    return layout;
}

static struct hprof_heap_options *heap_options(void)
{
    struct hprof_heap_options *options = DIRTY(hprof_heap_options);
    CLEAR(options, edges, dump);
    CLEAR(options, index_dir, progress_context);
    CLEAR_NEWER(options, progress_context);
    options->no_index = true;
    options->layout = layout(0);
    return options;
}

static struct hprof_writer_options *writer_options(bool bare)
{
    struct hprof_writer_options *options = DIRTY(hprof_writer_options);
    CLEAR(options, lock, lock_context);
    CLEAR_NEWER(options, first_string_id);
    options->producer = "client";
    options->id_size = 8;
    options->time_ms = 1;
    options->layout = layout(16);
    options->classic_sizes = false;
    options->first_id = 0;
    options->bare = bare;
    options->android = false;
    options->origin = NULL;
    options->first_string_id = 100;
    return options;
}

static bool print_row(const char *name, uint64_t first, uint64_t second)
{
    printf("  %s %" PRIu64 " %" PRIu64 "\n", name, first, second);
    return true;
}

/* Defines a callback that prints a name and two figures of each `row`. */
#define PRINTER(function, type, name, first, second)            \
    static bool function(void *context, const struct type *row) \
    {                                                           \
        (void)context;                                          \
        return print_row(name, first, second);                  \
    }

PRINTER(print_class, hprof_class, row->name, row->instance_size, row->count)
PRINTER(print_histogram, hprof_histogram_row, row->cls->name, row->cls->shallow, row->retained)
PRINTER(print_object, hprof_object, row->cls->name, row->id, row->retained)
PRINTER(print_step, hprof_step, row->object->cls->name, row->depth, row->count)
PRINTER(print_branch, hprof_branch, row->object ? row->name : "-", row->count, row->retained)
PRINTER(print_portion, hprof_portion, row->cls->name, row->count, row->shallow)
PRINTER(print_thread, hprof_thread, row->name, row->frame_count, row->object->retained)
PRINTER(print_suspect, hprof_suspect, row->object->cls->name, row->count, row->retained)
PRINTER(print_waste, hprof_waste_row, row->where, row->count, row->bytes)
PRINTER(print_ledger, hprof_ledger_row, row->cls ? row->cls->name : "-", row->total, row->lost)
PRINTER(print_forecast, hprof_forecast_row, row->cls ? row->cls->name : "-", row->now, row->then)
PRINTER(print_finalizer, hprof_finalizer_row, row->cls->name, row->count, row->retained)
PRINTER(print_change, hprof_class_change, row->name, row->shallow_before, row->shallow_after)

/* Prints the name of a query, its rows and its status. */
#define ASK(function, ...) \
    (puts(#function), printf("  status %d\n", (int)function(__VA_ARGS__, NULL)))

static void ask_all(struct hprof_heap *heap)
{
    struct hprof_query designated = {.size = sizeof designated, .class_glob = "shop.*"};
    struct hprof_query mixed = {sizeof mixed, "shop.Order", .limit = 2};
    ASK(hprof_heap_classes, heap, &designated, print_class);
    ASK(hprof_heap_objects, heap, &mixed, print_object);
    ASK(hprof_heap_classes, heap, query("no.Such", 0, false), print_class);
    ASK(hprof_heap_histogram, heap, query(NULL, 3, false), print_histogram);
    ASK(hprof_heap_histogram, heap, query(NULL, 0, true), print_histogram);
    ASK(hprof_heap_objects, heap, query(NULL, 6, false), print_object);
    ASK(hprof_heap_path, heap, ORDER_ID, query(NULL, 0, false), print_step);
    ASK(hprof_heap_merged_paths, heap, query("shop.Order", 0, false), print_step);
    ASK(hprof_heap_referrers, heap, CACHE_ID, query(NULL, 0, false), print_step);
    ASK(hprof_heap_tree, heap, tree_query(5), print_branch);
    ASK(hprof_heap_retained, heap, query("shop.Order", 0, false), print_portion);
    ASK(hprof_heap_threads, heap, query(NULL, 0, false), print_thread);
    ASK(hprof_heap_leaks, heap, query(NULL, 0, false), print_suspect);
    ASK(hprof_heap_waste, heap, query("shop.Order", 0, false), print_waste);
    ASK(hprof_heap_ledger, heap, query("shop.*", 3, false), print_ledger);
    ASK(hprof_heap_forecast, heap, layout(8), query("shop.*", 3, false), print_forecast);
    ASK(hprof_heap_finalizers, heap, query(NULL, 0, false), print_finalizer);
    ASK(hprof_heap_diff, heap, heap, query("shop.Order", 0, true), print_change);
}

static int append(void *context, const void *data, size_t length)
{
    struct memory_file *file = context;
    if (length > sizeof file->bytes - file->length)
        abort();
    memcpy(file->bytes + file->length, data, length);
    file->length += length;
    return 0;
}

static void write_declared(struct hprof_writer *writer)
{
    static struct hprof_writer_class cls;
    struct hprof_class_spec *spec = DIRTY(hprof_class_spec);
    CLEAR(spec, instance_size, unrooted);
    CLEAR(spec, loader_id, mirror_size);
    CLEAR_NEWER(spec, mirror_size);
    spec->name = "client.Blob";
    spec->id = 0;
    spec->super = NULL;
    spec->extras = HPROF_EXTRA_SIZE;
    hprof_write_class(writer, &cls, spec);

    struct hprof_object_spec *object = DIRTY(hprof_object_spec);
    CLEAR(object, id, value_count);
    CLEAR(object, own_size, text);
    CLEAR_NEWER(object, text);
    object->id = 0x1000;
    object->own_size = 72;
    hprof_write_object(writer, &cls, object);
}

static void write_raw(struct hprof_writer *writer)
{
    enum {
        NAME_ID = 1,
        CLASS_ID = 0x100
    };
    hprof_raw_utf8(writer, NAME_ID, "client/Raw", strlen("client/Raw"));
    hprof_raw_load_class(writer, 1, CLASS_ID, 0, NAME_ID);

    struct hprof_class_note *metadata = DIRTY(hprof_class_note);
    CLEAR(metadata, instance_size, extras);
    CLEAR(metadata, offsets, stand_in);
    CLEAR_NEWER(metadata, stand_in);
    metadata->id = CLASS_ID;
    metadata->source = HPROF_SIZE_MEASURED;
    hprof_raw_class_note(writer, metadata);

    struct hprof_raw_class *cls = DIRTY(hprof_raw_class);
    CLEAR(cls, id, field_count);
    CLEAR_NEWER(cls, field_count);
    cls->id = CLASS_ID;
    cls->instance_size = 40;
    hprof_raw_class_dump(writer, cls);
    hprof_raw_instance(writer, 0x1000, 0, CLASS_ID, NULL, 0);
}

static void write_gzipped(struct memory_file *file, bool raw, struct hprof_error *error)
{
    static char buffer[HPROF_WRITER_MIN_BUFFER];
    struct hprof_gzip_options *options = DIRTY(hprof_gzip_options);
    CLEAR(options, level, threads);
    CLEAR_NEWER(options, threads);
    struct hprof_gzip *gzip = hprof_gzip_open(append, file, options, error);
    struct hprof_writer *writer =
        hprof_writer_open(hprof_gzip_write, gzip, buffer, sizeof buffer, writer_options(raw));
    if (raw)
        write_raw(writer);
    else
        write_declared(writer);
    printf("hprof_writer_finish\n  status %d\n", (int)hprof_writer_finish(writer));
    printf("hprof_gzip_close\n  status %d\n", hprof_gzip_close(gzip));
}

static bool write_and_read(bool raw, struct hprof_error *error)
{
    static struct memory_file file;
    file.length = 0;
    write_gzipped(&file, raw, error);

    struct hprof_reader_options *options = DIRTY(hprof_reader_options);
    CLEAR(options, scratch_dir, threads);
    CLEAR(options, progress, progress_context);
    CLEAR_NEWER(options, progress_context);
    struct hprof_reader *reader = hprof_reader_open_memory(file.bytes, file.length, options, error);
    if (!reader)
        return false;
    const struct hprof_file_info *info = hprof_reader_info(reader);
    print_row(info->version, info->id_size, info->gzipped);
    hprof_reader_close(reader);

    struct hprof_heap *heap =
        hprof_heap_open_memory(file.bytes, file.length, heap_options(), error);
    if (!heap)
        return false;
    ASK(hprof_heap_histogram, heap, query("client.*", 0, false), print_histogram);
    hprof_heap_close(heap);
    return true;
}

int main(int argc, char **argv)
{
    struct hprof_error error = {0};
    struct hprof_heap *heap = argc == 2 ? hprof_heap_open(argv[1], heap_options(), &error) : NULL;
    if (heap) {
        ask_all(heap);
        hprof_heap_close(heap);
        if (write_and_read(false, &error) && write_and_read(true, &error))
            return 0;
    }
    fprintf(stderr, "client: %s\n", argc == 2 ? error.message : "name one dump");
    return 1;
}
