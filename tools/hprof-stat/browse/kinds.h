/* The kinds of view, the keys that open them, and the page of help that lists those keys. */
#ifndef TOOLS_HPROF_STAT_BROWSE_KINDS_H
#define TOOLS_HPROF_STAT_BROWSE_KINDS_H

#include "hprof-stat/browse/request.h"

/* Where the operand of a view comes from. */
enum operand_source {
    FROM_NOWHERE,
    FROM_OBJECT, /* It is the selected object. */
    FROM_PROMPT,
};

struct view_key {
    int key;
    enum operand_source source;
    const struct view_kind *kind;
};

extern const struct view_kind suspects_view, fields_view, instances_view, freed_view;
extern const char browser_help[];

/* Returns NULL if the key opens no view. */
const struct view_key *view_key_find(int key);
/* Counts through the views that a key opens without an operand, and returns NULL after the last. */
const struct view_kind *overview_kind(size_t index);

#endif
