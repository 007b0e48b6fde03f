/*
 * Checks that seeded random heaps are read back as they were written, and that copying them gives
 * the same bytes.
 */
#include "base/format.h"
#include "writer/dump.h"

#define CLASSES 12
#define MOST_FIELDS 9
#define OBJECTS 400
#define LONGEST 3000

struct class_model {
    struct hprof_writer_class handle;
    struct hprof_field_spec fields[MOST_FIELDS];
    struct hprof_class_spec spec;
    const struct class_model *super;
};

/* The expected contents of one sub-record. The writer chooses the id of a tail. */
struct expectation {
    uint64_t id, class_id, count;
    enum hprof_type type; /* 0 for an instance */
    struct dump payload;
    size_t owner_slot; /* for a tail: where its owner's payload names it */
};

struct model {
    uint64_t seed;
    unsigned id_size, reference;
    struct hprof_writer *writer;
    struct class_model classes[CLASSES];
    struct expectation expected[OBJECTS * HP_EXTRA_COUNT];
    size_t count;
};

static enum hprof_type random_type(struct model *model)
{
    uint64_t type = HPROF_TYPE_OBJECT + random_below(&model->seed, 10);
    return type < HPROF_TYPE_BOOLEAN ? HPROF_TYPE_OBJECT : type;
}

static void expect_value(struct expectation *expected, uint64_t value, unsigned width)
{
    while (width--)
        dump_append(&expected->payload, &(uint8_t){value >> 8 * width}, 1);
}

/* Generates a value, stores it in memory and adds it to the expected bytes. */
static uint64_t random_value(struct model *model, struct expectation *expected,
                             enum hprof_type type, uint8_t *memory)
{
    unsigned in_memory = hp_type_width(type, model->reference);
    unsigned in_file = hp_type_width(type, model->id_size);
    uint64_t value = random_next(&model->seed) >> (64 - 8 * hp_min(in_memory, in_file));
    memcpy(memory, (uint8_t *)&value + (BYTE_ORDER == BIG_ENDIAN ? 8 - in_memory : 0), in_memory);
    expect_value(expected, value, in_file);
    return value;
}

static void declare_class(struct model *model, struct class_model *cls, unsigned index)
{
    cls->super = index && random_below(&model->seed, 3)
                     ? &model->classes[random_below(&model->seed, index)]
                     : NULL;
    cls->spec = *CLASS(.name = "Random", .id = 8 + 8 * index, .fields = cls->fields);
    cls->spec.super = cls->super ? &cls->super->handle : NULL;
    cls->spec.extras = random_below(&model->seed, 2) ? random_below(&model->seed, 32) : 0;
    cls->spec.field_count = random_below(&model->seed, MOST_FIELDS + 1);
    uint32_t end = cls->super ? cls->super->spec.instance_size : 1;
    for (size_t i = 0; i < cls->spec.field_count; i++) {
        end += random_below(&model->seed, 3);
        cls->fields[i] = (struct hprof_field_spec){"field", random_type(model), end, 0};
        end += hp_type_width(cls->fields[i].type, model->reference);
    }
    cls->spec.instance_size = end;
    hprof_write_class(model->writer, &cls->handle, &cls->spec);
}

static uint64_t random_length(struct model *model)
{
    return random_below(&model->seed, random_below(&model->seed, 12) ? 5 : LONGEST / 2);
}

/* Writes an array in random pieces, or sometimes in one call if it has an id. */
static void write_elements(struct model *model, struct expectation array)
{
    static uint8_t memory[8 * LONGEST];
    static uint64_t values[LONGEST];
    unsigned width = hp_type_width(array.type, model->reference);
    for (uint64_t i = 0; i < array.count; i++)
        values[i] = random_value(model, &array, array.type, memory + i * width);
    model->expected[model->count++] = array;
    bool whole = array.id && random_below(&model->seed, 2), ids = array.type == HPROF_TYPE_OBJECT;
    if (array.id && ids)
        hprof_write_object_array(model->writer, NULL, array.id, whole ? values : NULL, array.count);
    else if (array.id)
        hprof_write_primitive_array(model->writer, array.type, array.id, whole ? memory : NULL,
                                    array.count);
    for (uint64_t done = 0, piece; !whole && done < array.count; done += piece) {
        piece = random_below(&model->seed, array.count - done + 1);
        if (ids && random_below(&model->seed, 2))
            hprof_write_ids(model->writer, values + done, piece);
        else
            hprof_write_elements(model->writer, memory + done * width, piece);
    }
}

static void write_instance(struct model *model, const struct class_model *cls, uint64_t id)
{
    uint8_t memory[CLASSES * MOST_FIELDS * 10 + 1];
    uint64_t values[CLASSES * MOST_FIELDS], lengths[HP_EXTRA_COUNT] = {0};
    size_t slots[HP_EXTRA_COUNT] = {0}, count = 0;
    struct expectation instance = {.id = id, .class_id = cls->spec.id};
    for (const struct class_model *each = cls; each; each = each->super) {
        for (unsigned extra = 0; extra < HP_EXTRA_COUNT; extra++) {
            if (!(each->spec.extras >> extra & 1))
                continue;
            if (each == cls) {
                lengths[extra] = random_length(model) + !extra;
                slots[extra] = instance.payload.length;
            }
            expect_value(&instance, each == cls && !extra ? *lengths : 0,
                         extra ? model->id_size : 8);
        }
        for (size_t i = 0; i < each->spec.field_count; i++)
            values[count++] = random_value(model, &instance, each->fields[i].type,
                                           memory + each->fields[i].offset);
    }
    instance.count = instance.payload.length;
    model->expected[model->count++] = instance;

    bool from_memory = random_below(&model->seed, 2);
    if (cls->spec.extras)
        hprof_write_object(model->writer, &cls->handle,
                           OBJECT(.id = id, .memory = from_memory ? memory : NULL, .values = values,
                                  .value_count = count, .own_size = lengths[0], .items = lengths[1],
                                  .entries = lengths[2], .attributes = lengths[3],
                                  .text = lengths[4]));
    else if (from_memory)
        hprof_write_instance(model->writer, &cls->handle, id, memory);
    else
        hprof_write_values(model->writer, &cls->handle, id, values, count);
    for (unsigned extra = HP_EXTRA_ITEMS; extra < HP_EXTRA_COUNT; extra++) {
        bool pairs = extra == HP_EXTRA_ENTRIES || extra == HP_EXTRA_ATTRIBUTES;
        struct expectation tail = {.count = lengths[extra] << pairs, .owner_slot = slots[extra]};
        tail.type = extra == HP_EXTRA_TEXT ? HPROF_TYPE_BYTE : HPROF_TYPE_OBJECT;
        if (tail.count)
            write_elements(model, tail);
    }
}

static bool is_object(const struct hprof_record *record)
{
    return record->kind >= HPROF_RECORD_INSTANCE_DUMP &&
           record->kind <= HPROF_RECORD_PRIMITIVE_ARRAY;
}

/* Checks the tails after an object, and adds their ids to the object's expected bytes. */
static void check_object(struct model *model, struct dump *dump, struct hprof_record record,
                         size_t *next)
{
    struct expectation *owner = &model->expected[(*next)++];
    ck_assert(record.as.object.id == owner->id && record.as.object.count == owner->count);
    ck_assert(owner->type ? record.as.object.type == owner->type
                          : record.as.object.class_id == owner->class_id);
    for (; *next < model->count && !model->expected[*next].id; ++*next) {
        const struct expectation *expected = &model->expected[*next];
        const struct hprof_record *tail = dump_next(dump);
        ck_assert(is_object(tail) && tail->as.object.type == expected->type);
        ck_assert_uint_eq(tail->as.object.count, expected->count);
        ck_assert_mem_eq(tail->as.object.data, expected->payload.bytes, expected->payload.length);
        hp_store_id(owner->payload.bytes + expected->owner_slot, tail->as.object.id,
                    model->id_size);
    }
    if (owner->payload.length)
        ck_assert_mem_eq(record.as.object.data, owner->payload.bytes, owner->payload.length);
}

static void write_heap(struct model *model, struct dump *dump, uint64_t seed)
{
    *model =
        (struct model){.seed = seed, .id_size = seed & 1 ? 4 : 8, .reference = seed & 2 ? 4 : 8};
    struct hprof_vm_layout vm = {.size = sizeof vm, .reference = model->reference};
    model->writer = dump_open(dump, 4096 + random_below(&model->seed, seed & 4 ? 200000 : 64),
                              OPTIONS(.id_size = model->id_size, .layout = &vm));
    for (unsigned i = 0; i < CLASSES; i++)
        declare_class(model, &model->classes[i], i);
    for (uint64_t id = 1024; id < 1024 + 8 * OBJECTS; id += 8) {
        if (random_below(&model->seed, 3))
            write_instance(model, &model->classes[random_below(&model->seed, CLASSES)], id);
        else
            write_elements(model, (struct expectation){.id = id,
                                                       .count = random_length(model),
                                                       .type = random_type(model)});
    }
    dump_finish(dump, model->writer);
}

static void forget(struct model *model)
{
    while (model->count)
        dump_close(&model->expected[--model->count].payload);
}

START_TEST(a_heap_survives)
    {
        static struct model model;
        struct dump dump;
        size_t next = 0;
        write_heap(&model, &dump, _i);
        for (const struct hprof_record *record; (record = dump_next(&dump));) {
            if (is_object(record))
                check_object(&model, &dump, *record, &next);
            else if (record->kind == HPROF_RECORD_CLASS_DUMP && record->as.class_dump.id < 1024)
                ck_assert_uint_eq(
                    record->as.class_dump.instance_size,
                    model.classes[record->as.class_dump.id / 8 - 1].spec.instance_size);
        }
        ck_assert_uint_eq(next, model.count);
        forget(&model);
        dump_close(&dump);
    }
END_TEST

START_TEST(every_raw_way_gives_the_same_bytes)
    {
        static struct model model;
        struct dump source, all = {0}, copies[3];
        struct hprof_writer *writers[3];
        write_heap(&model, &source, _i);
        for (int i = 0; i < 3; i++)
            writers[i] = dump_open(&copies[i], _i & 2 ? 4096 : 80000,
                                   OPTIONS(.id_size = model.id_size, .bare = true));
        for (const struct hprof_record *record; (record = dump_next(&source));) {
            if (!is_object(record))
                continue;
            dump_append(&all, record->bytes, record->length);
            hprof_raw_copy(writers[1], record->bytes, record->length);
            if (record->kind == HPROF_RECORD_INSTANCE_DUMP)
                hprof_raw_instance(writers[2], record->as.object.id, record->as.object.trace_serial,
                                   record->as.object.class_id, record->as.object.data,
                                   record->as.object.count);
            else
                hprof_raw_array(writers[2], record->as.object.id, record->as.object.trace_serial,
                                record->as.object.type, record->as.object.class_id,
                                record->as.object.data, record->as.object.count);
        }
        hprof_raw_copy(writers[0], all.bytes, all.length);
        for (int i = 0; i < 3; i++) {
            dump_finish(&copies[i], writers[i]);
            ck_assert_uint_eq(copies[i].length, copies[0].length);
            ck_assert_mem_eq(copies[i].bytes, copies[0].bytes, copies[0].length);
        }
        size_t next = 0;
        for (const struct hprof_record *record; (record = dump_next(copies));)
            next += is_object(record);
        ck_assert_uint_eq(next, model.count);
        for (int i = 0; i < 3; i++)
            dump_close(&copies[i]);
        forget(&model);
        dump_close(&all);
        dump_close(&source);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_heap_survives, 0, 48);
    tcase_add_loop_test(tests, every_raw_way_gives_the_same_bytes, 0, 8);
}
