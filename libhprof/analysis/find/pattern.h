/*
 * Searches a heap for text.
 *
 * pattern.c compiles a literal or a regular expression into a Thompson NFA over code points, with
 * the sets of characters from char_set.h. matcher.c runs it as a DFA whose states are built on
 * demand, directly on the dump's bytes in any encoding. It never backtracks, so the time is linear
 * in the text for every pattern. find.c applies it to the objects.
 */
#ifndef HP_ANALYSIS_FIND_PATTERN_H
#define HP_ANALYSIS_FIND_PATTERN_H

#include "analysis/find/char_set.h"

#include <hprof/heap/find.h>

#define HP_MAX_INSTRUCTIONS 2048

enum hp_opcode {
    HP_OP_SET,   /* It consumes one character of a set. */
    HP_OP_SPLIT, /* It continues both with the next instruction and at `jump`. */
    HP_OP_JUMP,
    HP_OP_BEGIN, /* It continues only at the beginning of the text. */
    HP_OP_END,   /* It continues only at the end. */
    HP_OP_MATCH,
};

struct hp_instruction {
    enum hp_opcode opcode;
    int32_t jump; /* It is relative, so a repetition can copy instructions as they are. */
    uint32_t first_range, range_count;
};

struct hp_pattern {
    HP_LIST(struct hp_instruction) code; /* The last instruction is the only HP_OP_MATCH. */
    struct hp_char_set ranges; /* It has the sets of all instructions, one after another. */
    bool names_non_ascii;      /* The pattern spells out a character beyond ASCII. */
};

/* The pattern starts out zeroed, and must be freed even after a failure. */
bool hp_pattern_compile(const struct hprof_find_query *query, struct hp_pattern *pattern,
                        struct hprof_error *error);
void hp_pattern_free(struct hp_pattern *pattern);

#endif
