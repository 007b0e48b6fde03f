/*
 * Divides the segments among the scan's threads. JDK 8 writes a heap as a few huge segments, and
 * sub-records have no marker, so the boundaries inside those are guessed. A guess is right if the
 * piece before it was right and ends exactly there, which the scan checks.
 */
#ifndef HP_LOAD_PIECES_H
#define HP_LOAD_PIECES_H

#include "model/file.h"

/* A piece has the sub-records of `span` that begin before `stop`. */
struct hp_piece {
    struct hp_span span;
    uint64_t stop;
};

struct hp_pieces {
    struct hp_piece *items;
    size_t count, capacity;
};

/* Without `may_guess`, each span is one piece. Returns false when out of memory. */
bool hp_list_pieces(const struct hp_file *file, bool may_guess, struct hp_pieces *pieces);

#endif
