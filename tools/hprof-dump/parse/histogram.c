#include "hprof-dump/parse/histogram.h"

#include <string.h>

/* A name may hold spaces, so the module is cut off from the end. */
static struct span without_module(struct span name)
{
    const char *opening = span_ends(name, ")") ? memrchr(name.at, '(', name.length) : NULL;
    if (opening && opening > name.at && opening[-1] == ' ')
        name.length = (size_t)(opening - name.at) - 1;
    return name;
}

/* A row looks like "   3:   8943   214632  java.lang.String (java.base@25.0.2)". */
static bool parse_row(struct span line, struct histogram_row *row)
{
    uint64_t rank;
    if (!span_take_number(&line, 10, &rank) || !span_take(&line, ":"))
        return false;
    if (!span_take_number(&line, 10, &row->count) || !span_take_number(&line, 10, &row->bytes))
        return false;
    if (!span_take(&line, " "))
        return false;
    row->name = without_module(span_trim(line));
    return row->name.length;
}

bool histogram_next(struct span *reply, struct histogram_row *row)
{
    for (struct span line; span_take_piece(reply, '\n', &line);)
        if (parse_row(line, row))
            return true;
    return false;
}

bool histogram_is_whole(struct span reply)
{
    struct span totals;
    return span_find_line(reply, "Total ", &totals);
}
