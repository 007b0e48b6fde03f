/*
 * A dump does not say which fields of a class are contended. The size says how many runs of
 * padding there are, and this looks for the simplest arrangement with that many that has the size.
 */
#include "load/sizes/shape.h"

#define LEAST_PADS 2 /* one in front and one behind */
#define MOST_TRIES 256

struct search {
    const struct hp_sizes *sizes;
    const struct hp_shape *shape, *witness;
    uint64_t *budget;
    unsigned tries;
    struct hp_guess best;
    uint64_t miss; /* by how many bytes `best` misses the bound */
};

static bool goes_on(const struct search *search)
{
    return search->miss && search->tries < MOST_TRIES && *search->budget;
}

static void consider(struct search *search, struct hp_guess guess)
{
    const struct hp_sizes *sizes = search->sizes;
    const struct hp_shape *witness = search->witness;
    struct hp_recipe recipe = search->shape->recipe;
    struct hp_layout_state state;
    recipe.guess = guess;
    hp_shape_try(sizes, search->shape, &recipe, &state, NULL, NULL);
    if (witness != search->shape)
        hp_shape_extend(sizes, &sizes->vm, witness, &(struct hp_recipe){0}, &state, NULL, NULL);
    uint64_t size = hp_layout_instance_size(&sizes->vm, &state);
    uint64_t miss = size > witness->bound ? size - witness->bound : witness->bound - size;
    if (miss < search->miss) {
        search->miss = miss;
        search->best = guess;
    }
    uint64_t cost = 1 + search->shape->cls->field_count + witness->cls->field_count;
    *search->budget -= cost < *search->budget ? cost : *search->budget;
    search->tries++;
}

/* Each run of `count` fields in turn. */
static void consider_runs(struct search *search, bool whole, uint64_t groups, uint32_t count)
{
    uint32_t fields = search->shape->cls->field_count;
    for (uint32_t first = 0; groups && groups <= count && first + count <= fields; first++) {
        if (!goes_on(search))
            return;
        consider(search,
                 (struct hp_guess){whole, (uint16_t)first, (uint16_t)count, (uint16_t)groups});
    }
}

/* Each group starts afresh, which can cost it up to a word. */
static uint64_t slack_of(const struct hp_sizes *sizes, uint64_t runs)
{
    return 8 * (runs < 4 ? 1 : runs / 2) + sizes->vm.alignment;
}

uint64_t hp_runs_of_padding(const struct hp_sizes *sizes, uint64_t excess)
{
    uint64_t width = sizes->vm.contended_padding;
    uint64_t runs = width ? (excess + width / 2 - 1) / width : 0, slack = slack_of(sizes, runs);
    return excess <= runs * width + slack && excess + slack >= runs * width ? runs : 0;
}

bool hp_guess_padding(const struct hp_sizes *sizes, const struct hp_shape *shape,
                      const struct hp_shape *witness, uint64_t excess, uint64_t *budget,
                      struct hp_guess *guess)
{
    uint64_t pads = hp_runs_of_padding(sizes, excess);
    *guess = (struct hp_guess){0};
    if (pads < LEAST_PADS)
        return false;

    struct search search = {sizes, shape, witness, budget, .miss = slack_of(sizes, pads) + 1};
    /* On top of groups, an annotated class adds two runs before JDK 15 and one since. */
    uint64_t for_class = sizes->vm.field_rules == HPROF_FIELD_RULES_JDK8 ? 2 : 1;
    if (pads == LEAST_PADS)
        consider(&search, (struct hp_guess){.whole = true});
    for (uint32_t count = 1; count <= shape->cls->field_count && goes_on(&search); count++)
        consider_runs(&search, false, pads - 1, count);
    for (uint32_t count = 1; count <= shape->cls->field_count && goes_on(&search); count++)
        consider_runs(&search, true, pads - 1 - for_class, count);
    *guess = search.best;
    return !search.miss;
}
