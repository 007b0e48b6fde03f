/* Finds duplicate strings and arrays, and arrays that hold nothing but zeros. */
#ifndef HP_ANALYSIS_WASTE_DUPLICATES_H
#define HP_ANALYSIS_WASTE_DUPLICATES_H

#include "analysis/waste/originals.h"
#include "java/strings.h"

/* It starts out zeroed, and must be freed even where it failed to begin. */
struct hp_duplicate_check {
    struct hp_findings *findings;
    struct hp_originals originals;
    const struct hp_class *string_class; /* It is null where the dump has none. */
    struct hp_string_layout string;
    /* This is the set of strings that have more than an array: a coder, an offset or a count. */
    struct hp_array qualified;
};

bool hp_duplicates_begin(struct hp_findings *findings, struct hp_duplicate_check *check);
void hp_duplicates_free(struct hprof_heap *heap, struct hp_duplicate_check *check);

static inline bool hp_may_be_duplicate(const struct hp_duplicate_check *check,
                                       const struct hp_class *cls)
{
    return cls->public.element_type || hp_has_text(cls) || cls == check->string_class;
}

void hp_note_duplicate(const struct hp_duplicate_check *check, const struct hp_object *object,
                       uint32_t node);
/* This check runs last, because it takes every array that is still unclaimed. */
bool hp_check_duplicates(struct hp_duplicate_check *check);

#endif
