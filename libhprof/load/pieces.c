#include "load/pieces.h"

#include "reader/resume.h"

/* Each guess maps a few pages on one thread, so their number does not grow with the dump. */
#define MAX_GUESSES 256

/* Cuts off pieces from the front of a span, and leaves the last one in it. */
static bool cut_span(const struct hp_file *file, struct hp_span *span, struct hp_pieces *pieces)
{
    uint64_t length = hp_max(hp_span_bytes(file), file->heap_bytes / MAX_GUESSES);
    for (uint64_t at = span->begin + length; at + length < span->segment_end; at += length) {
        uint64_t room = span->segment_end - at;
        uint64_t distance = hp_guess_boundary(file->bytes + at, room, file->id_size);
        hp_source_release(&file->reader->source, at, at + hp_min(distance, length));
        if (distance == room)
            continue;
        at += distance;
        if (!HP_PUSH(pieces, (struct hp_piece){*span, at}))
            return false;
        span->begin = at;
    }
    return true;
}

bool hp_list_pieces(const struct hp_file *file, bool may_guess, struct hp_pieces *pieces)
{
    pieces->count = 0;
    for (size_t i = 0; i < file->segments.count; i++) {
        struct hp_span span = file->segments.items[i];
        if (may_guess && !cut_span(file, &span, pieces))
            return false;
        if (!HP_PUSH(pieces, (struct hp_piece){span, span.end}))
            return false;
    }
    return true;
}
