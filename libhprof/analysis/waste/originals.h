/*
 * Gives each array its *original*: the first array that equals it. The same goes for the objects of
 * other runtimes that hold only text.
 *
 * The pass over the objects hashes them. Each is then matched with the first that has its hash,
 * without a look at the dump, and all threads check the matches. The few whose hashes merely
 * collided are matched again among themselves.
 */
#ifndef HP_ANALYSIS_WASTE_ORIGINALS_H
#define HP_ANALYSIS_WASTE_ORIGINALS_H

#include "analysis/waste/findings.h"

struct hp_originals {
    struct hprof_heap *heap;
    uint32_t *notes; /* A hashed node has first its hash here, and later its original. */
    uint64_t seed;   /* It is random, so that no dump can be built to make hashes collide. */
    /* These are sets of nodes. */
    struct hp_array hashed, zeros, collided;
    struct hp_array are_originals; /* Their notes begin as 0, and are for the caller to use. */
};

static inline bool hp_has_text(const struct hp_class *cls)
{
    return cls->extras >> HP_EXTRA_TEXT & 1;
}

/* `originals` starts out zeroed, and must be freed even where this fails. */
bool hp_originals_begin(struct hp_findings *findings, struct hp_originals *originals);
/* Takes an array, or an object that has text. */
void hp_note_contents(const struct hp_originals *originals, const struct hp_object *object,
                      uint32_t node);
bool hp_find_originals(struct hp_originals *originals);
void hp_originals_free(struct hprof_heap *heap, struct hp_originals *originals);

/* Returns 0 for a node that is not compared, or whose contents are not in the dump. */
static inline uint32_t hp_original_of(const struct hp_originals *originals, uint32_t node)
{
    if (hp_bit(originals->are_originals.data, node))
        return node;
    return hp_bit(originals->hashed.data, node) ? originals->notes[node] : 0;
}

#endif
