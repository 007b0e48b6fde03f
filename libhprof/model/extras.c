#include "model/extras.h"

/* Returns the length of the helper array at `at`, or 0 where something else lies there. */
static uint64_t read_tail(const uint8_t *at, uint64_t room, unsigned id_size, uint64_t id,
                          bool is_text, struct hp_tail_data *tail)
{
    if (!id || !room || *at != (is_text ? HP_SUB_PRIMITIVE_ARRAY : HP_SUB_OBJECT_ARRAY))
        return 0;
    uint64_t length = hp_subrecord_length(at, room, id_size);
    if (length > room || hp_load_id(at + 1, id_size) != id)
        return 0;
    tail->count = hp_load32(at + HP_ARRAY_LENGTH(id_size));
    tail->data = at + (is_text ? HP_PRIMITIVE_ARRAY_DATA(id_size) : HP_OBJECT_ARRAY_DATA(id_size));
    return length;
}

uint64_t hp_read_extras(const uint8_t *at, uint64_t room, unsigned id_size, unsigned kinds,
                        struct hp_extras *extras)
{
    uint64_t field = HP_INSTANCE_DATA(id_size);
    uint64_t fields_end = field + hp_load32(at + HP_INSTANCE_LENGTH(id_size)), length = fields_end;
    *extras = (struct hp_extras){0};
    for (unsigned extra = 0; extra < HP_EXTRA_COUNT; extra++) {
        unsigned width = extra == HP_EXTRA_SIZE ? 8 : id_size;
        if (!(kinds >> extra & 1))
            continue;
        if (field + width > fields_end)
            break;
        uint64_t value = hp_load_id(at + field, width);
        field += width;
        if (extra == HP_EXTRA_SIZE)
            extras->size = value;
        else
            length += read_tail(at + length, room - length, id_size, value, extra == HP_EXTRA_TEXT,
                                &extras->tails[extra]);
    }
    return length;
}
