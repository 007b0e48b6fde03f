#include "writer/array.h"

#include "writer/class.h"
#include "writer/heap.h"

#define VECTOR_BYTES 32

HP_INLINE void swap_each(uint8_t *restrict to, const uint8_t *restrict from, size_t bytes,
                         unsigned width)
{
    for (size_t i = 0; i < bytes; i += width) {
        if (width == 2)
            hp_store16(to + i, (uint16_t)hp_load_native(from + i, 2));
        else
            hp_store_id(to + i, hp_load_native(from + i, width), width);
    }
}

/* Compilers turn the inner loop into a vector shuffle, because its length is a constant. */
HP_INLINE void swap_vectors(uint8_t *restrict to, const uint8_t *restrict from, size_t bytes,
                            unsigned width)
{
    for (; bytes >= VECTOR_BYTES; bytes -= VECTOR_BYTES, to += VECTOR_BYTES, from += VECTOR_BYTES) {
        __builtin_prefetch(from + HP_PREFETCH_FAR);
        swap_each(to, from, VECTOR_BYTES, width);
    }
    swap_each(to, from, bytes, width);
}

HP_INLINE void swap_any(uint8_t *restrict to, const uint8_t *restrict from, size_t bytes,
                        unsigned width)
{
    if (width == 2)
        swap_vectors(to, from, bytes, 2);
    else if (width == 4)
        swap_vectors(to, from, bytes, 4);
    else
        swap_vectors(to, from, bytes, 8);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void
swap_avx2(uint8_t *restrict to, const uint8_t *restrict from, size_t bytes, unsigned width)
{
    swap_any(to, from, bytes, width);
}
#endif

static void copy_big_endian(uint8_t *to, const uint8_t *from, size_t bytes, unsigned width)
{
#ifdef __x86_64__
    if (bytes >= VECTOR_BYTES && __builtin_cpu_supports("avx2")) {
        swap_avx2(to, from, bytes, width);
        return;
    }
#endif
    swap_any(to, from, bytes, width);
}

static void put_big_endian(struct hprof_writer *writer, const uint8_t *from, uint64_t bytes,
                           unsigned width)
{
    while (bytes && hp_writer_ok(writer)) {
        size_t piece = (size_t)hp_min(bytes, hp_next_piece(writer, width));
        copy_big_endian(writer->cursor, from, piece, width);
        writer->cursor += piece;
        from += piece;
        bytes -= piece;
    }
}

/* `width` is an element's width in memory. For a reference, that may differ from the id size. */
static void put_elements(struct hprof_writer *writer, const uint8_t *from, uint64_t count,
                         enum hprof_type type, unsigned width)
{
    if (width == 1)
        hp_put(writer, from, count);
    else if (width == hp_type_width(type, writer->id_size))
        put_big_endian(writer, from, count * width, width);
    else
        for (; count; count--, from += width)
            hp_put_id(writer, hp_load_native(from, width));
}

static void expect_elements(struct hprof_writer *writer, enum hprof_type type, uint64_t count)
{
    writer->element_type = type;
    writer->elements_left = count;
    writer->fast_end = 0;
}

void hp_next_tail(struct hprof_writer *writer)
{
    if (!writer->tail_count) {
        hp_end_subrecord(writer);
        return;
    }
    const struct hp_tail *tail = &writer->tails[--writer->tail_count];
    hp_put_array_header(writer, tail->id, HP_EMPTY_TRACE, tail->type,
                        writer->dump->java_ids[HP_JAVA_TAIL], tail->count);
    expect_elements(writer, tail->type, tail->count);
}

/* If another thread has failed, flushing releases the lock that this thread may be holding. */
static bool check_ok_or_unlock(struct hprof_writer *writer)
{
    if (writer && !hp_writer_ok(writer))
        hp_flush(writer);
    return hp_writer_ok(writer);
}

static void write_piece(struct hprof_writer *writer, const void *elements, uint64_t count,
                        unsigned reference_width)
{
    if (count > writer->elements_left || !elements) {
        hp_misuse(writer, "the elements are null, or are more than the open array or tail has left",
                  NULL);
        return;
    }
    put_elements(writer, elements, count, writer->element_type,
                 hp_type_width(writer->element_type, reference_width));
    writer->elements_left -= count;
    if (!writer->elements_left)
        hp_next_tail(writer);
}

void hprof_write_elements(struct hprof_writer *writer, const void *elements, uint64_t count)
{
    if (check_ok_or_unlock(writer) && count)
        write_piece(writer, elements, count, writer->dump->vm.reference);
}

void hprof_write_ids(struct hprof_writer *writer, const uint64_t *ids, uint64_t count)
{
    if (!check_ok_or_unlock(writer) || !count)
        return;
    if (writer->elements_left && writer->element_type != HPROF_TYPE_OBJECT)
        hp_misuse(writer, "ids were given where primitive elements are expected", NULL);
    else
        write_piece(writer, ids, count, sizeof *ids);
}

static void write_array(struct hprof_writer *writer, uint64_t id, enum hprof_type type,
                        uint64_t class_id, const void *elements, uint64_t count)
{
    if (!id)
        hp_misuse(writer, "an object's id cannot be 0", NULL);
    hp_put_array_header(writer, id, HP_EMPTY_TRACE, type, class_id, count);
    if (count && !elements) {
        expect_elements(writer, type, count);
        return;
    }
    put_elements(writer, elements, count, type, hp_type_width(type, sizeof(uint64_t)));
    hp_end_subrecord(writer);
}

void hprof_write_object_array(struct hprof_writer *writer, const struct hprof_writer_class *cls,
                              uint64_t id, const uint64_t *ids, uint64_t count)
{
    const struct hp_declared_class *declared = cls ? hp_class_of_handle(writer, cls) : NULL;
    if (!writer || !hp_begin_array(writer, HPROF_TYPE_OBJECT, count))
        return;
    uint64_t class_id = declared ? declared->spec.id : writer->dump->java_ids[HP_JAVA_OBJECT_ARRAY];
    if (!class_id || (declared && !declared->is_array))
        hp_misuse(writer, "an array needs a class whose name ends in []", NULL);
    else
        write_array(writer, id, HPROF_TYPE_OBJECT, class_id, ids, count);
}

void hprof_write_primitive_array(struct hprof_writer *writer, enum hprof_type type, uint64_t id,
                                 const void *elements, uint64_t count)
{
    if (!writer)
        return;
    if (type == HPROF_TYPE_OBJECT)
        hp_misuse(writer, "an array of references needs hprof_write_object_array()", NULL);
    else if (hp_begin_array(writer, type, count))
        write_array(writer, id, type, 0, elements, count);
}
