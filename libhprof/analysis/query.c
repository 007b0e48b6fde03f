/* Takes in a query, and picks its classes by name as people type them. */
#include "heap/query/query.h"

#include "base/options.h"
#include "base/system.h"
#include "heap/scan/names.h"

#include <ctype.h>

#define SUGGESTIONS 3

static char loosened(char letter)
{
    return (char)(letter && strchr("$+/", letter) ? '.' : tolower((unsigned char)letter));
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
        } else if (loosely ? loosened(*glob) == loosened(*name) : *glob == *name) {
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

static bool choose(const struct hprof_heap *heap, const char *glob, bool loosely, bool *chosen)
{
    bool any = false;
    for (uint32_t i = 0; i < heap->class_count; i++)
        any |= chosen[i] = matches(glob, heap->classes[i].public.name, loosely);
    return any;
}

static const char *simple_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot[1] && dot[1] != '*' ? dot + 1 : name;
}

/* From 0 to 1: the share of adjacent letter pairs that two texts have in common. */
static double likeness(const char *a, const char *b)
{
    uint64_t pairs[2][16] = {0};
    unsigned common = 0, all = 0;
    for (unsigned side = 0; side < 2; side++) {
        unsigned previous = 0;
        for (const char *at = side ? b : a;; at++) {
            unsigned letter = (unsigned char)loosened(*at) % 32;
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

static bool fail_with_suggestions(struct hprof_heap *heap, const char *typed, const char *glob)
{
    struct {
        const char *name;
        double score;
    } best[SUGGESTIONS + 1] = {0};
    for (uint32_t i = 0; i < heap->class_count; i++) {
        const char *name = heap->classes[i].public.name;
        double score = 2 * likeness(simple_name(glob), simple_name(name)) + likeness(glob, name);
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
    return hp_fail(&heap->error, HPROF_ERROR_NOT_FOUND, "no class matches '%.120s'%s", typed, list);
}

static bool choose_classes(struct hprof_heap *heap, const char *typed, bool *chosen)
{
    /* With any package, and as given. */
    char anywhere[2 + HP_NAME_SIZE] = "*.", *glob = anywhere + 2;
    hp_spell_class(typed, glob);
    return choose(heap, glob, false, chosen) || choose(heap, anywhere, false, chosen) ||
           choose(heap, glob, true, chosen) || choose(heap, anywhere, true, chosen) ||
           fail_with_suggestions(heap, typed, glob);
}

bool hp_query_begin(struct hprof_heap *heap, const struct hprof_query *given,
                    struct hp_query *query)
{
    struct hprof_query ours;
    hp_query_reset(heap);
    *query = (struct hp_query){0};
    if (!hp_options_copy(&ours, sizeof ours, given))
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    *query = (struct hp_query){.limit = ours.limit ? ours.limit : UINT64_MAX,
                               .retained = ours.retained,
                               .no_values = ours.no_values,
                               .narrowed = ours.class_glob,
                               .chosen = hp_malloc(heap->class_count * sizeof *query->chosen)};
    if (!query->chosen)
        return hp_no_memory(heap);
    memset(query->chosen, true, heap->class_count * sizeof *query->chosen);
    return !ours.class_glob || choose_classes(heap, ours.class_glob, query->chosen);
}

enum hprof_status hp_query_end(struct hprof_heap *heap, struct hp_query *query)
{
    free(query->chosen);
    return heap->error.status;
}

bool hp_query_node(struct hprof_heap *heap, uint64_t id, uint32_t *node)
{
    return (*node = hp_node(heap, id)) ||
           hp_fail(&heap->error, HPROF_ERROR_NOT_FOUND,
                   "no object has the id 0x%llx; ids differ from one dump to the next",
                   (unsigned long long)id);
}
