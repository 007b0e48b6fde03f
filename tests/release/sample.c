/* Writes to standard output a small dump that uses every feature of the format, always the same. */
#include <hprof/writer.h>

#define ORDERS 40

enum ids {
    THREAD = 0x1000,
    CACHE = 0x1040,
    NAME = 0x1080,
    TABLE = 0x10c0,
    COUNTER = 0x2000,
    GARBAGE = 0x3000,
    ORDER = 0x10000, /* and its note, 0x40 further on; the next is at 0x100 */
};

struct classes {
    struct hprof_writer_class entity, order, cache, text, counter, thread;
};

static void declare_classes(struct hprof_writer *writer, struct classes *all)
{
    static const struct hprof_field_spec entity[] = {{"serial", HPROF_TYPE_LONG, 16, 0}};
    static const struct hprof_field_spec order[] = {{"note", HPROF_TYPE_OBJECT, 24, 0},
                                                    {"paid", HPROF_TYPE_BOOLEAN, 32, 0}};
    static const struct hprof_field_spec counter[] = {
        {"hits", HPROF_TYPE_LONG, 0, HPROF_CONTENDED_ALONE}, {"shard", HPROF_TYPE_INT, 0, 0}};
    static const struct hprof_static_spec statics[] = {{"ALL", HPROF_TYPE_OBJECT, CACHE},
                                                       {"LIMIT", HPROF_TYPE_INT, 7}};
#define DECLARE(handle, ...)  \
    hprof_write_class(        \
        writer, &all->handle, \
        &(struct hprof_class_spec){.size = sizeof(struct hprof_class_spec), __VA_ARGS__})
    DECLARE(entity, .name = "shop.Entity", .instance_size = 24, HPROF_FIELDS(entity));
    DECLARE(order, .name = "shop.Order", .super = &all->entity, .instance_size = 40,
            HPROF_FIELDS(order), .statics = statics, .static_count = 2, .mirror_size = 96);
    DECLARE(cache, .name = "shop.Cache", .instance_size = 48,
            .extras = HPROF_EXTRA_SIZE | HPROF_EXTRA_ITEMS | HPROF_EXTRA_ENTRIES |
                      HPROF_EXTRA_ATTRIBUTES);
    DECLARE(text, .name = "shop.Text", .instance_size = 32,
            .extras = HPROF_EXTRA_SIZE | HPROF_EXTRA_TEXT);
    DECLARE(counter, .name = "shop.Z\xc3\xa4hler", HPROF_FIELDS(counter));
    DECLARE(thread, .name = "shop.Thread", .instance_size = 64);
}

static void write_cache(struct hprof_writer *writer, const struct classes *all)
{
    struct hprof_object_spec cache = {sizeof cache,    CACHE,        .own_size = 1000,
                                      .items = ORDERS, .entries = 1, .attributes = 1};
    hprof_write_object(writer, &all->cache, &cache);
    for (uint64_t i = 0; i < ORDERS; i++)
        hprof_write_ids(writer, &(uint64_t){ORDER + 0x100 * i}, 1);
    hprof_write_ids(writer, (uint64_t[]){NAME, ORDER}, 2);
    hprof_write_ids(writer, (uint64_t[]){NAME, TABLE}, 2);
    struct hprof_object_spec name = {sizeof name, NAME, .own_size = 38, .text = 6};
    hprof_write_object(writer, &all->text, &name);
    hprof_write_elements(writer, "recent", 6);
    hprof_write_object_array(writer, NULL, TABLE, (uint64_t[]){ORDER, 0, ORDER + 0x100}, 3);
    for (uint64_t i = 0, id = ORDER; i < ORDERS; i++, id += 0x100) {
        hprof_write_values(writer, &all->order, id, (uint64_t[]){id + 0x40, i % 2, 1000 + i}, 3);
        hprof_write_primitive_array(writer, HPROF_TYPE_BYTE, id + 0x40, "gift wrap", i % 10);
    }
}

int main(void)
{
    static char buffer[HPROF_WRITER_MIN_BUFFER];
    struct hprof_writer_options options = {sizeof options, "sample", .id_size = 8, .time_ms = 1};
    struct hprof_writer *writer = hprof_writer_open_fd(1, buffer, sizeof buffer, &options);
    struct classes all;
    struct hprof_writer_thread thread;
    declare_classes(writer, &all);
    hprof_write_thread(writer, &thread, THREAD, "worker",
                       &(struct hprof_frame_spec){"pay", "order.c", 12, .cls = &all.order}, 1);
    hprof_write_native(writer, "Heap", 1 << 20, 1 << 16, HPROF_ABSENT);
    hprof_write_counter(writer, "gc.runs", 3, "events", "gc");
    hprof_write_references(writer, HPROF_PROCESSED_WEAK, 5, 900);
    hprof_write_process(writer, 1 << 21, HPROF_ABSENT, "shop --open", HPROF_TRACKING_ON);

    write_cache(writer, &all);
    hprof_write_values(writer, &all.thread, THREAD, NULL, 0);
    hprof_write_values(writer, &all.counter, COUNTER, (uint64_t[]){99, 1}, 2);
    hprof_write_primitive_array(writer, HPROF_TYPE_DOUBLE, GARBAGE, (double[]){0.5, -2}, 2);
    hprof_write_root(writer, HPROF_ROOT_JAVA_FRAME, COUNTER, &thread, 0);
    return hprof_writer_finish(writer) != HPROF_OK;
}
