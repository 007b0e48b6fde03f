/* The metadata records that our writer leaves: see hprof(5). */
#ifndef HP_HEAP_SCAN_NOTES_H
#define HP_HEAP_SCAN_NOTES_H

#include "heap/heap.h"

/* Adds the text of a UTF8 record to heap->outline.notes if it is metadata that can be believed. */
bool hp_take_note(struct hprof_heap *heap, const struct hprof_record *record);

/* The next note of a kind behind `after`, or the first where that is null. Null at the end. */
const struct hp_note *hp_next_note(const struct hprof_heap *heap, const struct hp_note *after,
                                   const char *kind);
const struct hp_note *hp_class_note(const struct hprof_heap *heap, uint64_t class_id);

/* Whether redaction has blanked the dump's primitive values. */
static inline bool hp_is_redacted(const struct hprof_heap *heap)
{
    return hp_next_note(heap, NULL, "redacted");
}

/* In all of these `note` may be null. Text is valid UTF-8, or null where the key is missing. */
const char *hp_note_text(const struct hp_note *note, const char *key);
/* HPROF_ABSENT where the key is missing, or its value is no unsigned number. */
uint64_t hp_note_number(const struct hp_note *note, const char *key);
/* A bit for each enum hp_extra that a class's note lists. */
unsigned hp_note_extras(const struct hp_note *note);

/* Whether a class's note says that its CLASS_DUMP was made up in a repair, and so is passed over.
 */
static inline bool hp_note_is_stand_in(const struct hp_note *note)
{
    return hp_note_text(note, "standin");
}

#endif
