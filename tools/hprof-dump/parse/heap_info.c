#include "hprof-dump/parse/heap_info.h"

#include <ctype.h>

#include "common/macros.h"

#define MAX_HEAP_BYTES (1ull << 50)

/* Reads "used 12K" or "12M used". The shares of single spaces, as in "3% used", have no unit. */
static uint64_t used_bytes(struct span clause)
{
    static const char *const units[] = {"B", "K", "M", "G", "T"};
    if (!span_contains(clause, "used") || span_contains(clause, "%"))
        return 0;
    for (; clause.length && !isdigit((unsigned char)*clause.at); clause.length--)
        clause.at++;
    uint64_t number;
    if (!span_take_number(&clause, 10, &number))
        return 0;
    for (unsigned i = 0; i < COUNT_OF(units); i++)
        if (span_starts(clause, units[i]) && number <= MAX_HEAP_BYTES >> 10 * i)
            return number << 10 * i;
    return 0;
}

uint64_t heap_info_used(struct span reply)
{
    uint64_t used = 0;
    for (struct span line; span_take_piece(&reply, '\n', &line);) {
        if (span_contains(line, "Metaspace"))
            break;
        for (struct span clause; used < MAX_HEAP_BYTES && span_take_piece(&line, ',', &clause);)
            used += used_bytes(clause);
    }
    return used;
}
