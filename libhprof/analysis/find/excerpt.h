/* Quotes the part of a text in which a match was found. */
#ifndef HP_ANALYSIS_FIND_EXCERPT_H
#define HP_ANALYSIS_FIND_EXCERPT_H

#include "java/strings.h"

#define HP_EXCERPT_SIZE 1024

/*
 * Writes a short text whole, and else the part around `match_end`. Where `may_be_utf8`, the text
 * was only assumed to be Latin-1.
 */
void hp_excerpt(struct hp_string text, size_t match_end, bool may_be_utf8,
                char out[HP_EXCERPT_SIZE]);

#endif
