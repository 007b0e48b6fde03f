/*
 * Finds where to resume inside a segment after a run of zeros, which a crash or an interrupted copy
 * leaves in place of whole blocks. JDK 8 writes a heap as a few large segments, so waiting for the
 * next one would lose most of it. The scan and the cursor both ask here, and so read the same
 * records. The scan also guesses boundaries here, to divide such a segment among threads.
 */
#ifndef HP_READER_RESUME_H
#define HP_READER_RESUME_H

#include <stdint.h>

/*
 * `at` is a broken sub-record, and `room` is the rest of its segment. Returns the number of bytes
 * to skip, which is `room` unless zeros broke it and convincing sub-records follow them.
 */
uint64_t hp_bytes_to_resume(const uint8_t *at, uint64_t room, unsigned id_size);

/*
 * `at` is anywhere in a segment. Returns the distance to a place nearby where a sub-record very
 * likely begins, or `room` if it finds none. The contents of an array can deceive it.
 */
uint64_t hp_guess_boundary(const uint8_t *at, uint64_t room, unsigned id_size);

#endif
