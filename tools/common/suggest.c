#include "common/suggest.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define MAX_WORD_LENGTH 32
#define LETTERS_PER_TYPO 4

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Counts insertions, deletions, substitutions and transpositions of adjacent letters. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[MAX_WORD_LENGTH + 1][MAX_WORD_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
    size_t length = suggestion->length, candidate_length = strlen(candidate);
    if (!length || length > MAX_WORD_LENGTH || candidate_length > MAX_WORD_LENGTH)
        return;
    size_t distance = strncasecmp(suggestion->typed, candidate, length) == 0
                          ? 1
                          : edit_distance(suggestion->typed, length, candidate, candidate_length);
    size_t max_distance = (length + LETTERS_PER_TYPO / 2) / LETTERS_PER_TYPO;
    if (distance <= max_distance && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
