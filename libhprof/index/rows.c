#include "index/rows.h"

#define ROW_ALIGNMENT 8

/* The row's structs and strings follow this, and then its slots. */
struct row_header {
    uint32_t bytes, slot_count;
};

/* A struct that has been copied into the row. Its pointers are translated in their turn. */
struct hp_row_copy {
    const void *source;
    const struct hp_row_type *type;
    size_t offset;
};

/* The place of a pointer that is not null. It holds a uintptr_t in the stored form. */
struct hp_row_slot {
    uint32_t offset;
    uint32_t kind; /* This is text, class or struct. The other kinds are stored as structs. */
};

struct writing {
    struct hp_row_writer *writer;
    size_t max_bytes;
};

/* Appends bytes at the next aligned position. `*offset` is counted from the start of the row. */
static bool append(struct writing job, const void *data, size_t length, size_t *offset)
{
    struct hp_row_writer *writer = job.writer;
    size_t at = writer->bytes.count, end = at + (size_t)hp_align(length, ROW_ALIGNMENT);
    if (end > job.max_bytes || !HP_RESERVE(&writer->bytes, end))
        return false;
    if (length) {
        memset(writer->bytes.items + end - ROW_ALIGNMENT, 0, ROW_ALIGNMENT);
        memcpy(writer->bytes.items + at, data, length);
    }
    writer->bytes.count = end;
    *offset = at - writer->start;
    return true;
}

static bool set_slot(struct writing job, size_t offset, enum hp_pointer_kind kind, uintptr_t value)
{
    memcpy(job.writer->bytes.items + job.writer->start + offset, &value, sizeof value);
    return HP_PUSH(&job.writer->slots, (struct hp_row_slot){(uint32_t)offset, kind});
}

static bool copy_struct(struct writing job, const struct hp_row_type *type, const void *source,
                        size_t *offset)
{
    return append(job, source, type->size, offset) &&
           HP_PUSH(&job.writer->copies, (struct hp_row_copy){source, type, *offset});
}

static const void *pointer_at(const void *base, size_t offset)
{
    const void *pointer;
    memcpy((void *)&pointer, (const char *)base + offset, sizeof pointer);
    return pointer;
}

static bool copy_array(struct writing job, const struct hp_row_copy *owner,
                       const struct hp_row_pointer *member, size_t *offset)
{
    const void *array = pointer_at(owner->source, member->offset);
    size_t count;
    memcpy(&count, (const char *)owner->source + member->count_offset, sizeof count);
    if (!append(job, array, count * sizeof array, offset))
        return false;
    for (size_t at = 0, item; at < count * sizeof array; at += sizeof array) {
        if (!copy_struct(job, member->target, pointer_at(array, at), &item))
            return false;
        if (!set_slot(job, *offset + at, HP_POINTS_TO_STRUCT, item))
            return false;
    }
    return true;
}

static bool find_copy(const struct hp_row_writer *writer, const void *source, size_t *offset)
{
    for (size_t i = 0; i < writer->copies.count; i++) {
        *offset = writer->copies.items[i].offset;
        if (writer->copies.items[i].source == source)
            return true;
    }
    return false;
}

static bool translate(struct writing job, const struct hp_row_copy *owner,
                      const struct hp_row_pointer *member)
{
    const void *target = pointer_at(owner->source, member->offset);
    size_t slot = owner->offset + member->offset, offset;
    if (!target)
        return true;
    switch (member->kind) {
    case HP_POINTS_TO_TEXT:
        return append(job, target, strlen(target) + 1, &offset) &&
               set_slot(job, slot, HP_POINTS_TO_TEXT, offset);
    case HP_POINTS_TO_CLASS:
        return set_slot(job, slot, HP_POINTS_TO_CLASS, hp_class_from(target)->index);
    case HP_POINTS_TO_STRUCT:
        return copy_struct(job, member->target, target, &offset) &&
               set_slot(job, slot, HP_POINTS_TO_STRUCT, offset);
    case HP_POINTS_TO_ARRAY:
        return copy_array(job, owner, member, &offset) &&
               set_slot(job, slot, HP_POINTS_TO_STRUCT, offset);
    default:
        return find_copy(job.writer, target, &offset) &&
               set_slot(job, slot, HP_POINTS_TO_STRUCT, offset);
    }
}

/* The list of copies is a queue that grows as it is read, so a long linked list needs no stack. */
static bool translate_all(struct writing job, bool within)
{
    for (size_t i = 0; i < job.writer->copies.count; i++) {
        struct hp_row_copy copy = job.writer->copies.items[i];
        for (size_t k = 0; k < copy.type->pointer_count; k++) {
            const struct hp_row_pointer *member = &copy.type->pointers[k];
            if ((member->kind == HP_POINTS_WITHIN) == within && !translate(job, &copy, member))
                return false;
        }
    }
    return true;
}

bool hp_row_write(struct hp_row_writer *writer, const struct hp_row_type *type, const void *row,
                  size_t max_bytes)
{
    struct writing job = {writer, max_bytes};
    struct row_header header = {0};
    size_t offset;
    if (!append(job, &header, sizeof header, &offset))
        return false;
    writer->start = writer->bytes.count;
    writer->copies.count = writer->slots.count = 0;
    if (!copy_struct(job, type, row, &offset))
        return false;
    if (!translate_all(job, false) || !translate_all(job, true))
        return false;
    header.bytes = (uint32_t)(writer->bytes.count - writer->start);
    header.slot_count = (uint32_t)writer->slots.count;
    memcpy(writer->bytes.items + writer->start - sizeof header, &header, sizeof header);
    return append(job, writer->slots.items, header.slot_count * sizeof(struct hp_row_slot),
                  &offset);
}

void hp_row_writer_free(struct hp_row_writer *writer)
{
    free(writer->bytes.items);
    free(writer->copies.items);
    free(writer->slots.items);
    *writer = (struct hp_row_writer){0};
}

const void *hp_row_read(struct hp_row_reader *reader)
{
    if (reader->position == reader->rows.bytes)
        return NULL;
    const struct row_header *header = (const void *)((char *)reader->rows.data + reader->position);
    const uint8_t *stored = (const uint8_t *)(header + 1);
    const struct hp_row_slot *slots = (const void *)(stored + header->bytes);
    reader->position += sizeof *header + header->bytes + header->slot_count * sizeof *slots;
    if (!HP_RESERVE(&reader->copy, (size_t)header->bytes + 1)) {
        (void)hp_no_memory(reader->heap);
        return NULL;
    }
    uint8_t *row = memcpy(reader->copy.items, stored, header->bytes);
    for (const struct hp_row_slot *slot = slots; slot < slots + header->slot_count; slot++) {
        uintptr_t value;
        memcpy(&value, row + slot->offset, sizeof value);
        const void *pointer;
        if (slot->kind == HP_POINTS_TO_CLASS)
            pointer = &reader->heap->classes.items[value].public;
        else
            pointer = (slot->kind == HP_POINTS_TO_TEXT ? stored : row) + value;
        memcpy(row + slot->offset, (const void *)&pointer, sizeof pointer);
    }
    return row;
}
