/* Lays an answer out as lines of a given width, by playing it back into the text renderer. */
#ifndef TOOLS_HPROF_STAT_BROWSE_LINES_H
#define TOOLS_HPROF_STAT_BROWSE_LINES_H

#include "hprof-stat/browse/answer.h"

struct line {
    size_t offset;           /* The place of its text. */
    const struct item *item; /* NULL for titles, totals and blank lines */
    bool continues;          /* It is not the first line of its item. */
};

struct lines {
    struct buffer text, lines;
    size_t first, end; /* The range of the items that are laid out. */
    size_t width;
};

/* Replaces the lines with those of the items from `first` up to `end`, to which they refer. */
void lines_lay_out(struct lines *lines, const struct answer *answer, size_t first, size_t end,
                   size_t width);
void lines_free(struct lines *lines);

static inline size_t lines_count(const struct lines *lines)
{
    return lines->lines.length / sizeof(struct line);
}

static inline const struct line *lines_at(const struct lines *lines, size_t index)
{
    return (const struct line *)lines->lines.bytes + index;
}

#endif
