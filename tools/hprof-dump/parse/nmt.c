#include "hprof-dump/parse/nmt.h"

#include <hprof/base.h>

#include "common/macros.h"

/* The malloc, arena, mmap and stack lines under one heading. */
struct parts {
    unsigned count, with_peak, at_peak;
    uint64_t peak; /* The peak of the last part that has one. */
};

static unsigned unit_shift(struct span unit)
{
    if (span_starts(unit, "KB"))
        return 10;
    if (span_starts(unit, "MB"))
        return 20;
    return span_starts(unit, "GB") ? 30 : 0;
}

static bool amount_after(struct span line, const char *key, uint64_t *bytes)
{
    uint64_t number;
    if (!span_take_through(&line, key) || !span_take_number(&line, 10, &number))
        return false;
    unsigned shift = unit_shift(line);
    *bytes = number << shift;
    return number <= (uint64_t)INT64_MAX >> shift;
}

/* A heading looks like "-    Java Heap (reserved=6170624KB, committed=484352KB)". */
static bool parse_heading(struct span line, struct nmt_category *category)
{
    static const char opening[] = "(reserved=";
    if (!span_take(&line, "-"))
        return false;
    struct span amounts = line;
    if (!span_take_through(&amounts, opening))
        return false;
    size_t name_length = line.length - amounts.length - (sizeof opening - 1);
    category->name = span_trim((struct span){line.at, name_length});
    if (!category->name.length || !amount_after(line, opening, &category->reserved))
        return false;
    return amount_after(amounts, "committed=", &category->committed);
}

static bool is_part(struct span line)
{
    static const char *const prefixes[] = {"(malloc", "(arena", "(mmap", "(stack",
                                           "(tracking overhead"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_starts(line, prefixes[i]))
            return true;
    return false;
}

static void add_part(struct parts *parts, struct span line)
{
    if (!is_part(span_trim(line)))
        return;
    parts->count++;
    if (span_contains(line, "at peak"))
        parts->at_peak++;
    else if (amount_after(line, "peak=", &parts->peak))
        parts->with_peak++;
}

static uint64_t peak_of(const struct parts *parts, uint64_t committed)
{
    if (parts->count && parts->at_peak == parts->count)
        return committed;
    if (parts->count == 1 && parts->with_peak)
        return parts->peak > committed ? parts->peak : committed;
    return HPROF_ABSENT;
}

bool nmt_next(struct span *reply, struct nmt_category *category)
{
    struct span line;
    do {
        if (!span_take_piece(reply, '\n', &line))
            return false;
    } while (!parse_heading(line, category));

    struct parts parts = {0};
    while (!span_starts(*reply, "-") && span_take_piece(reply, '\n', &line))
        add_part(&parts, line);
    category->peak = peak_of(&parts, category->committed);
    return true;
}
