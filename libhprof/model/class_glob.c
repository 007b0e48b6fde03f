#include "model/class_glob.h"

#include "model/names.h"

#include <stdio.h>

#define SUGGESTIONS 3

/* Ignores letter case, and the ways in which a nested or hidden class can be spelled. */
static char normalized(char letter)
{
    if (letter == '$' || letter == '+' || letter == '/')
        return '.';
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static const char *next_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

static bool matches(const char *glob, const char *name, bool loosely)
{
    const char *after_star = NULL, *starred = NULL;
    while (*name) {
        if (*glob == '*') {
            after_star = ++glob;
            starred = name;
        } else if (*glob == '?') {
            glob++;
            name = next_character(name);
        } else if (loosely ? normalized(*glob) == normalized(*name) : *glob == *name) {
            glob++, name++;
        } else if (after_star) {
            glob = after_star;
            name = starred = next_character(starred);
        } else {
            return false;
        }
    }
    return !glob[strspn(glob, "*")];
}

static bool select_matching(const struct hprof_heap *heap, const char *glob, bool loosely,
                            bool *selected)
{
    bool any = false;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        any |= selected[i] = matches(glob, heap->classes.items[i].public.name, loosely);
    return any;
}

static const char *simple_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot[1] && dot[1] != '*' ? dot + 1 : name;
}

/* Returns the share of adjacent letter pairs that two texts have in common, from 0 to 1. */
static double similarity(const char *a, const char *b)
{
    uint64_t pairs[2][16] = {0};
    unsigned common = 0, all = 0;
    for (unsigned side = 0; side < 2; side++) {
        unsigned previous = 0;
        for (const char *at = side ? b : a;; at++) {
            unsigned letter = (unsigned char)normalized(*at) % 32;
            if (*at == '*')
                continue;
            hp_bit_set(pairs[side], previous * 32 + letter);
            previous = letter;
            if (!*at)
                break;
        }
    }
    for (size_t i = 0; i < HP_COUNT(pairs[0]); i++) {
        common += 2 * hp_popcount(pairs[0][i] & pairs[1][i]);
        all += hp_popcount(pairs[0][i]) + hp_popcount(pairs[1][i]);
    }
    return (double)common / all;
}

static bool fail_with_suggestions(const struct hprof_heap *heap, const char *typed,
                                  const char *glob, struct hprof_error *error)
{
    struct {
        const char *name;
        double score;
    } best[SUGGESTIONS + 1] = {0};
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        const char *name = heap->classes.items[i].public.name;
        double score =
            2 * similarity(simple_name(glob), simple_name(name)) + similarity(glob, name);
        size_t at = 0;
        while (at < SUGGESTIONS && best[at].name && best[at].score >= score &&
               strcmp(best[at].name, name) != 0)
            at++;
        if (at == SUGGESTIONS || best[at].score >= score)
            continue;
        memmove(&best[at + 1], &best[at], (SUGGESTIONS - at) * sizeof *best);
        best[at].name = name;
        best[at].score = score;
    }
    char list[320] = "";
    for (size_t i = 0, length = 0; i < SUGGESTIONS && best[i].name; i++, length = strlen(list))
        if (length + strlen(best[i].name) + 24 < sizeof list)
            snprintf(list + length, sizeof list - length, "%s%s",
                     length ? ", " : "; the closest: ", best[i].name);
    error->status = HPROF_OK;
    return hp_fail(error, HPROF_ERROR_NOT_FOUND, "no class matches '%.120s'%s", typed, list);
}

bool hp_select_classes(const struct hprof_heap *heap, const char *typed, bool *selected,
                       struct hprof_error *error)
{
    char in_any_package[2 + HP_NAME_SIZE] = "*.";
    char *glob = in_any_package + 2;
    hp_class_source_name(typed, glob);
    for (int loosely = false; loosely <= true; loosely++) {
        if (select_matching(heap, glob, loosely, selected))
            return true;
        if (select_matching(heap, in_any_package, loosely, selected))
            return true;
    }
    return error && fail_with_suggestions(heap, typed, glob, error);
}
