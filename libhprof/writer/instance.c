/* Writes instances. This is the writer's hottest path. */
#include "base/options.h"
#include "writer/array.h"
#include "writer/class.h"
#include "writer/heap.h"

/* An instance's values come from one of these two members. */
struct source {
    const uint8_t *memory;
    const uint64_t *values;
};

#define MAX_UNCHECKED_BYTES 64 /* the most that is stored between two checks for room */
#define CACHE_LINE_BYTES 64

/* The buffer can run out in the middle of a record only while the writer is streaming. */
HP_INLINE uint8_t *room_at(struct hprof_writer *writer, uint8_t *at, bool streaming)
{
    if (!streaming || writer->end - at >= MAX_UNCHECKED_BYTES)
        return at;
    writer->cursor = at;
    hp_flush(writer);
    return writer->cursor;
}

HP_INLINE uint8_t *store_field(uint8_t *at, const struct hprof_field_spec *field,
                               struct source *source, bool from_memory, unsigned reference,
                               unsigned id_size, uint64_t *id_bits)
{
    const uint8_t *memory = from_memory ? source->memory + field->offset : NULL;
    uint64_t value = from_memory ? 0 : *source->values++;
    if (field->type == HPROF_TYPE_OBJECT) {
        value = from_memory ? hp_load_native(memory, reference) : value;
        *id_bits |= value;
        return hp_store_id(at, value, id_size);
    }
    unsigned width_log = HP_TYPE_WIDTH_LOG(field->type);
    if (width_log == 2)
        return hp_store32(at, (uint32_t)(from_memory ? hp_load_native(memory, 4) : value));
    if (width_log == 3)
        return hp_store64(at, from_memory ? hp_load_native(memory, 8) : value);
    if (width_log == 1)
        return hp_store16(at, (uint16_t)(from_memory ? hp_load_native(memory, 2) : value));
    *at = from_memory ? *memory : (uint8_t)value;
    return at + 1;
}

HP_INLINE uint8_t *store_header(uint8_t *at, const struct hp_declared_class *cls, uint64_t id,
                                unsigned id_size)
{
    *at = HP_SUB_INSTANCE;
    at = hp_store32(hp_store_id(at + 1, id, id_size), HP_EMPTY_TRACE);
    return hp_store32(hp_store_id(at, cls->spec.id, id_size), (uint32_t)cls->packed_length);
}

/* Callers pass constants for the last three parameters, so the inlined loop tests none of them. */
HP_INLINE void store_instance(struct hprof_writer *writer, const struct hp_declared_class *cls,
                              uint64_t id, struct source source, const uint8_t *extras,
                              bool from_memory, unsigned id_size, bool streaming)
{
    unsigned reference = writer->dump->vm.reference;
    uint64_t id_bits = id;
    uint8_t *at = store_header(room_at(writer, writer->cursor, streaming), cls, id, id_size);
    for (; cls; cls = cls->next_with_values, extras = NULL) {
        if (HP_UNLIKELY(cls->extra_bytes)) {
            at = room_at(writer, at, streaming);
            if (extras)
                memcpy(at, extras, cls->extra_bytes);
            else
                memset(at, 0, cls->extra_bytes);
            at += cls->extra_bytes;
        }
        const struct hprof_field_spec *field = cls->spec.fields;
        for (size_t left = cls->spec.field_count; left; left--, field++)
            at = store_field(room_at(writer, at, streaming), field, &source, from_memory, reference,
                             id_size, &id_bits);
    }
    writer->cursor = at;
    hp_check_ids(writer, id_bits, id_size);
}

static void store_streamed_instance(struct hprof_writer *writer,
                                    const struct hp_declared_class *cls, uint64_t id,
                                    struct source source, const uint8_t *extras)
{
    store_instance(writer, cls, id, source, extras, source.memory, writer->id_size, true);
}

HP_INLINE void put_instance(struct hprof_writer *writer, const struct hp_declared_class *cls,
                            uint64_t id, struct source source, const uint8_t *extras,
                            bool from_memory)
{
    if (HP_UNLIKELY(writer->streaming))
        store_streamed_instance(writer, cls, id, source, extras);
    else if (writer->id_size == 8)
        store_instance(writer, cls, id, source, extras, from_memory, 8, false);
    else
        store_instance(writer, cls, id, source, extras, from_memory, 4, false);
}

static bool check_instance(struct hprof_writer *writer, const struct hp_declared_class *cls,
                           const struct hprof_object_spec *spec)
{
    if (!spec->id)
        return hp_misuse(writer, "an object's id cannot be 0", NULL);
    if (cls->is_array)
        return hp_misuse(writer, "an array class has arrays, not instances", NULL);
    if (spec->memory && !cls->has_memory_layout)
        return hp_misuse(writer, "an instance from memory needs a class with explicit offsets",
                         NULL);
    bool has_values = spec->value_count == cls->value_count && (spec->values || !spec->value_count);
    if (!spec->memory && !has_values)
        return hp_misuse(writer,
                         "an instance needs its memory, or one value for each of its fields, "
                         "inherited ones included",
                         NULL);
    if (spec->own_size && !(cls->spec.extras & HPROF_EXTRA_SIZE))
        return hp_misuse(writer, "own_size needs HPROF_EXTRA_SIZE in the class's extras", NULL);
    if (spec->own_size > INT64_MAX)
        return hp_misuse(writer, "an object's size is negative", NULL);
    return true;
}

/* Packs the class's own extras, and lists the tails that are not empty. Returns their number. */
static unsigned pack_extras(struct hprof_writer *writer, const struct hp_declared_class *cls,
                            const struct hprof_object_spec *spec, uint8_t *at,
                            struct hp_tail *tails)
{
    /* A count that is clamped here still exceeds the limit of a record, so it still fails. */
    uint64_t counts[HP_EXTRA_COUNT] = {[HP_EXTRA_ITEMS] = hp_min(spec->items, UINT32_MAX),
                                       [HP_EXTRA_ENTRIES] = 2 * hp_min(spec->entries, UINT32_MAX),
                                       [HP_EXTRA_ATTRIBUTES] =
                                           2 * hp_min(spec->attributes, UINT32_MAX),
                                       [HP_EXTRA_TEXT] = hp_min(spec->text, UINT32_MAX)};
    unsigned tail_count = 0;
    if (cls->spec.extras & HPROF_EXTRA_SIZE)
        at = hp_store64(at, spec->own_size ? spec->own_size : cls->spec.instance_size);
    for (unsigned extra = HP_EXTRA_ITEMS; extra < HP_EXTRA_COUNT; extra++) {
        uint64_t id = counts[extra] ? hp_new_id(writer) : 0;
        if (cls->spec.extras >> extra & 1)
            at = hp_store_id(at, id, writer->id_size);
        else if (id)
            hp_misuse(writer, "an object has a tail that its class's extras do not list", NULL);
        if (id)
            tails[tail_count++] = (struct hp_tail){
                id, counts[extra], extra == HP_EXTRA_TEXT ? HPROF_TYPE_BYTE : HPROF_TYPE_OBJECT};
    }
    return tail_count;
}

static void write_object(struct hprof_writer *writer, const struct hp_declared_class *cls,
                         const struct hprof_object_spec *spec)
{
    uint8_t extras[HP_EXTRA_COUNT * sizeof(uint64_t)];
    struct hp_tail tails[HP_EXTRA_COUNT];
    if (!check_instance(writer, cls, spec))
        return;
    unsigned tail_count = pack_extras(writer, cls, spec, extras, tails);
    uint64_t length = hp_instance_length(writer->id_size, cls->packed_length);
    for (unsigned i = 0; i < tail_count; i++)
        length += hp_array_length(writer->id_size, tails[i].type, tails[i].count);
    if (!hp_begin_subrecord(writer, length))
        return;
    put_instance(writer, cls, spec->id, (struct source){spec->memory, spec->values}, extras,
                 spec->memory);
    while (tail_count)
        writer->tails[writer->tail_count++] = tails[--tail_count];
    hp_next_tail(writer);
}

void hprof_write_object(struct hprof_writer *writer, const struct hprof_writer_class *cls,
                        const struct hprof_object_spec *spec)
{
    const struct hp_declared_class *declared = hp_class_of_handle(writer, cls);
    struct hprof_object_spec ours;
    if (!declared)
        return;
    if (spec && spec->size == sizeof *spec)
        write_object(writer, declared, spec);
    else if (spec && hp_options_copy(&ours, sizeof ours, spec))
        write_object(writer, declared, &ours);
    else
        hp_misuse(writer, HP_BAD_OPTIONS, NULL);
}

/* A wrong call, or a class with extras, goes to write_object(), which reports any mistake. */
HP_INLINE void write_plain(struct hprof_writer *writer, const struct hp_declared_class *cls,
                           uint64_t id, struct source source, size_t count, bool from_memory)
{
    bool correct = from_memory ? source.memory && cls->has_memory_layout
                               : source.values && count == cls->value_count && !cls->is_array;
    if (HP_UNLIKELY(!correct || !id || cls->extra_bytes)) {
        write_object(
            writer, cls,
            &(struct hprof_object_spec){
                .id = id, .memory = source.memory, .values = source.values, .value_count = count});
    } else if (hp_begin_subrecord(writer,
                                  hp_instance_length(writer->id_size, cls->packed_length))) {
        put_instance(writer, cls, id, source, NULL, from_memory);
        hp_end_subrecord(writer);
    }
}

HP_INLINE void follow_plan(const struct hp_copy_plan *plan, uint8_t *restrict at,
                           const uint8_t *memory)
{
    for (const struct hp_field_copy *copy = plan->copies;;) {
        for (; copy->width == 8; copy++)
            at = hp_store64(at, hp_load_native(memory + copy->offset, 8));
        for (; copy->width == 4; copy++)
            at = hp_store32(at, (uint32_t)hp_load_native(memory + copy->offset, 4));
        if (HP_LIKELY(!copy->width))
            return;
        for (; copy->width == 2; copy++)
            at = hp_store16(at, (uint16_t)hp_load_native(memory + copy->offset, 2));
        for (; copy->width == 1; copy++)
            *at++ = memory[copy->offset];
    }
}

/* This is not inlined, so that the fast path of its caller saves no registers. */
__attribute__((noinline)) static void write_unplanned(struct hprof_writer *writer,
                                                      const struct hprof_writer_class *cls,
                                                      uint64_t id, const void *memory)
{
    const struct hp_declared_class *declared = hp_class_of_handle(writer, cls);
    if (declared)
        write_plain(writer, declared, id, (struct source){.memory = memory}, 0, true);
}

HP_INLINE bool can_follow_plan(const struct hprof_writer *writer,
                               const struct hp_declared_class *cls, uint64_t id, const void *memory)
{
    if (HP_UNLIKELY(!writer || !cls || !id || !memory))
        return false;
    if (HP_UNLIKELY(cls->cookie != writer->cookie || !cls->plan.length))
        return false;
    if (HP_UNLIKELY(writer->id_size == 4 && id >> 32))
        return false;
    return hp_has_room(writer, cls->plan.length);
}

/* Without the alignment, its speed varies by a quarter depending on where the linker puts it. */
__attribute__((aligned(CACHE_LINE_BYTES))) void
hprof_write_instance(struct hprof_writer *writer, const struct hprof_writer_class *cls, uint64_t id,
                     const void *memory)
{
    const struct hp_declared_class *declared = (const void *)cls;
    if (HP_UNLIKELY(!can_follow_plan(writer, declared, id, memory))) {
        write_unplanned(writer, cls, id, memory);
        return;
    }
    uint8_t *at = writer->cursor;
    writer->cursor += declared->plan.length;
    at = writer->id_size == 8 ? store_header(at, declared, id, 8)
                              : store_header(at, declared, id, 4);
    follow_plan(&declared->plan, at, memory);
}

void hprof_write_values(struct hprof_writer *writer, const struct hprof_writer_class *cls,
                        uint64_t id, const uint64_t *values, size_t count)
{
    const struct hp_declared_class *declared = hp_class_of_handle(writer, cls);
    if (declared)
        write_plain(writer, declared, id, (struct source){.values = values}, count, false);
}
