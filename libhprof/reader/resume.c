#include "reader/resume.h"

#include "reader/subrecord.h"

#define MIN_ZERO_RUN 128
#define CONVINCING_CHAIN 16
#define MAX_GUESS_BYTES (16 << 10)
#define MAX_GUESS_CHAIN 64

/* The zeros must begin in the part of the broken sub-record that decides its length. */
#define MAX_HEADER_BYTES 32
/* A CLASS_DUMP has no such header. This limit also keeps the cost of each probe constant. */
#define MAX_CLASS_BYTES 8192

/* Returns the offset after the run of zeros that broke the sub-record, or `room` if none did. */
static uint64_t end_of_zeros(const uint8_t *at, uint64_t room)
{
    uint64_t latest_start = *at == HP_SUB_CLASS ? MAX_CLASS_BYTES : MAX_HEADER_BYTES;
    for (uint64_t start = 0, end; start < hp_min(room, latest_start); start = end + 1) {
        end = start;
        while (end < room && !at[end])
            end++;
        if (end - start >= MIN_ZERO_RUN)
            return end;
    }
    return room;
}

static bool defines_object(unsigned tag)
{
    return tag == HP_SUB_CLASS || tag == HP_SUB_INSTANCE || hp_tag_is_array(tag);
}

/* Returns the length of a whole sub-record, or 0. */
static uint64_t whole_length(const uint8_t *at, uint64_t room, unsigned id_size)
{
    if (*at == HP_SUB_CLASS)
        room = hp_min(room, MAX_CLASS_BYTES);
    uint64_t length = hp_subrecord_length(at, room, id_size);
    return length <= room ? length : 0;
}

/*
 * Field values can look like one sub-record that happens to end where a real one begins. The first
 * two must therefore be objects with the same stack trace, as all of HotSpot's are.
 */
static bool begins_with_two_objects(const uint8_t *at, uint64_t room, unsigned id_size)
{
    uint64_t length = defines_object(*at) ? whole_length(at, room, id_size) : 0;
    if (!length || length == room || !hp_load_id(at + 1, id_size))
        return false;
    const uint8_t *next = at + length;
    if (!defines_object(*next) || !whole_length(next, room - length, id_size))
        return false;
    return hp_load32(at + 1 + id_size) == hp_load32(next + 1 + id_size);
}

static bool begins_chain(const uint8_t *at, uint64_t room, unsigned id_size)
{
    uint64_t offset = 0;
    for (unsigned count = 0; count < CONVINCING_CHAIN && offset < room; count++) {
        uint64_t length = whole_length(at + offset, room - offset, id_size);
        if (!length)
            return false;
        offset += length;
    }
    return true;
}

/* Returns the first offset from `offset` and below `limit` that is convincing, or else `room`. */
static uint64_t find_chain(const uint8_t *at, uint64_t room, uint64_t offset, uint64_t limit,
                           unsigned id_size)
{
    for (; offset < limit; offset++)
        if (begins_with_two_objects(at + offset, room - offset, id_size) &&
            begins_chain(at + offset, room - offset, id_size))
            return offset;
    return room;
}

uint64_t hp_bytes_to_resume(const uint8_t *at, uint64_t room, unsigned id_size)
{
    return find_chain(at, room, end_of_zeros(at, room), room, id_size);
}

/*
 * A chain that begins wrongly either breaks or joins the real sub-records, so its end is a better
 * guess than its beginning. An instance is the best, because an array may be the tail of one.
 */
uint64_t hp_guess_boundary(const uint8_t *at, uint64_t room, unsigned id_size)
{
    uint64_t offset = find_chain(at, room, 0, hp_min(room, MAX_GUESS_BYTES), id_size);
    for (unsigned count = 0; count < MAX_GUESS_CHAIN && offset < room; count++) {
        if (count >= CONVINCING_CHAIN && at[offset] == HP_SUB_INSTANCE)
            break;
        uint64_t length = whole_length(at + offset, room - offset, id_size);
        if (!length)
            return room;
        offset += length;
    }
    return offset;
}
