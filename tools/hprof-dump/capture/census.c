#include "hprof-dump/capture/census.h"

#include <stdlib.h>
#include <string.h>

#include "hprof-dump/allocate.h"
#include "hprof-dump/parse/histogram.h"
#include "hprof-dump/refuse.h"
#include "hprof-dump/rewrite/rewrite.h"

/* A class of the heap, and the rows of the histogram that bear its name. */
struct claim {
    const struct hprof_class *cls;
    uint64_t rows, size;
};

struct census {
    struct claim *claims; /* by name */
    size_t count, capacity;
};

static bool add_claim(void *context, const struct hprof_class *cls)
{
    struct census *census = context;
    if (census->claims && census->count < census->capacity)
        census->claims[census->count++].cls = cls;
    else if (!census->claims)
        census->capacity++;
    return true;
}

/* Before the address in a hidden class's name, the histogram has a slash and the dump a plus. */
static int compare_names(const char *a, const char *b)
{
    for (;; a++, b++) {
        int first = *a == '/' ? '+' : (uint8_t)*a, second = *b == '/' ? '+' : (uint8_t)*b;
        if (first != second || !first)
            return first - second;
    }
}

static int compare_claims(const void *a, const void *b)
{
    return compare_names(((const struct claim *)a)->cls->name,
                         ((const struct claim *)b)->cls->name);
}

static struct claim *find_claim(const struct census *census, const char *name)
{
    struct claim key = {.cls = &(struct hprof_class){.name = name}};
    return bsearch(&key, census->claims, census->count, sizeof key, compare_claims);
}

static void count_row(const struct census *census, const struct histogram_row *row)
{
    char name[4096];
    if (hprof_text_decode((const uint8_t *)row->name.at, row->name.length, HPROF_ENCODING_UTF8,
                          name, sizeof name) >= sizeof name)
        return;
    struct claim *claim = find_claim(census, name);
    /* Up to JDK 14 the dump leaves that address out. */
    char *slash = strrchr(name, '/');
    if (!claim && slash) {
        *slash = '\0';
        claim = find_claim(census, name);
    }
    if (claim) {
        claim->rows++;
        claim->size = row->count && row->bytes % row->count == 0 ? row->bytes / row->count : 0;
    }
}

static bool has_fixed_size(const struct hprof_class *cls)
{
    return !cls->element_type && strcmp(cls->name, "java.lang.Class") != 0 &&
           strcmp(cls->name, "jdk.internal.vm.StackChunk") != 0;
}

static bool is_settled(const struct census *census, size_t at)
{
    const struct claim *claim = &census->claims[at];
    return claim->rows == 1 && claim->size && claim->size <= INT32_MAX &&
           has_fixed_size(claim->cls) && (at == 0 || compare_claims(claim - 1, claim)) &&
           (at + 1 == census->count || compare_claims(claim, claim + 1));
}

static bool list_classes(struct hprof_heap *heap, struct census *census)
{
    if (hprof_heap_classes(heap, NULL, add_claim, census) != HPROF_OK)
        return refuse("%s", hprof_heap_error(heap)->message);
    return true;
}

static bool settle(struct census *census, struct span histogram, struct id_table *sizes)
{
    qsort(census->claims, census->count, sizeof *census->claims, compare_claims);
    for (struct histogram_row row; histogram_next(&histogram, &row);)
        count_row(census, &row);
    for (size_t i = 0; i < census->count; i++) {
        if (!is_settled(census, i))
            continue;
        struct exact_size *exact = id_table_add(sizes, census->claims[i].cls->id);
        if (!exact)
            return false;
        exact->bytes = census->claims[i].size;
    }
    return true;
}

bool census_match(struct hprof_heap *heap, struct span histogram, struct id_table *sizes)
{
    struct census census = {0};
    if (!list_classes(heap, &census))
        return false;
    census.claims = allocate(census.capacity + 1, sizeof *census.claims);
    if (!census.claims)
        return false;
    bool done = list_classes(heap, &census) && settle(&census, histogram, sizes);
    free(census.claims);
    return done;
}
