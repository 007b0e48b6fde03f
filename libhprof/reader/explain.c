#include "reader/explain.h"

#include "reader/resume.h"
#include "reader/subrecord.h"

#include <stdio.h>

void hp_subrecord_explain(const uint8_t *at, uint64_t room, unsigned id_size, char *out,
                          size_t capacity)
{
    unsigned long long lost = hp_bytes_to_resume(at, room, id_size);
    if (lost < room)
        snprintf(out, capacity,
                 "zeros have replaced a part of the segment; %llu bytes are lost, and the object "
                 "before them may have lost values; reading resumed after them",
                 lost);
    else if (hp_subrecord_length(at, room, id_size) != HP_SUBRECORD_INVALID)
        snprintf(out, capacity,
                 "a sub-record with tag 0x%02x is cut short by the end of its segment; the last "
                 "%llu bytes of the segment are lost",
                 *at, lost);
    else if (*at == HP_SUB_CLASS || *at == HP_SUB_PRIMITIVE_ARRAY || *at == HP_SUB_PRIMITIVE_NODATA)
        snprintf(out, capacity,
                 "%s has an invalid type code; the last %llu bytes of its segment are lost",
                 *at == HP_SUB_CLASS ? "a field of a class" : "a primitive array", lost);
    else
        snprintf(out, capacity,
                 "0x%02x is not a sub-record's tag; the last %llu bytes of the segment are lost "
                 "(if a tool stripped the dump, restore it with that tool)",
                 *at, lost);
}
