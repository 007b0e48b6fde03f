/*
 * Settles each class between the model and its bound.
 *
 * An excess is believed where its cause is likelier than a hole of that size. The likelihoods are
 * rough, and may be: between a packed region and one with holes lie several powers of ten.
 */
#include "base/system.h"
#include "load/sizes/shape.h"

/* The chance that a class has just this excess because... */
#define ODDS_PADDED 5e-5    /* ...it is contended, with two runs of padding */
#define ODDS_INJECTED 1e-4  /* ...the VM, which knows the class, injects more than `known` says */
#define ODDS_INHERITED 2e-2 /* ...the guess about an ancestor is off by a word or two, or a run */
#define SMALL_EXCESS 32

/* Where holes are rarer than this, an excess with no known cause hints at another padding width. */
#define PACKED 2e-4
#define LARGEST_UNKNOWN 32768
#define MOST_UNPLACED_RUNS 12
#define NEAR 0.05      /* of padded classes, those that a guess misses by a word or two */
#define UNPLACED 0.002 /* those that no guess comes near */
#define VOUCHED 0.01   /* the chance that holes also mimic padding in a subclass */

#define GUESS_BUDGET (1 << 20) /* fields laid out, in all searches together */
#define PACKAGES 1024

struct settler {
    struct hp_sizes *sizes;
    struct hp_holes *holes;
    uint64_t budget;
    bool found_padding;
    uint64_t unknown; /* classes with a large excess that nothing explains */
    uint64_t least_unknown;
    /* By hash of the name, and from the first round: where one class is padded, others may be. */
    struct package {
        uint32_t classes, padded;
    } packages[PACKAGES];
};

static struct package *package_of(struct settler *settler, const struct hp_shape *shape)
{
    const char *name = shape->cls->public.name, *end = strrchr(name, '.');
    uint32_t hash = 0;
    for (; end && name < end; name++)
        hash = hash * 31 + (uint8_t)*name;
    return &settler->packages[hash % PACKAGES];
}

static double odds_of_padding(struct settler *settler, const struct hp_shape *shape, uint64_t runs)
{
    const struct package *package = package_of(settler, shape);
    double by_neighbours = package->padded / (4.0 * (package->classes + 1));
    double odds = by_neighbours > ODDS_PADDED ? by_neighbours : ODDS_PADDED;
    double rarity = runs > 2 ? 2.0 / (double)runs : 1;
    return odds * rarity * rarity * rarity / (shape->vouched ? VOUCHED : 1);
}

static bool may_be_padded(const struct hp_shape *shape)
{
    return !shape->unpadded && shape->may_be_contended;
}

/* Adopts `recipe`, and calls whatever still lies between its size and the bound an excess. */
static void meet_bound(const struct hp_sizes *sizes, struct hp_shape *shape,
                       struct hp_recipe recipe)
{
    uint64_t size = hp_shape_adopt(sizes, shape, &recipe);
    recipe.excess = (int64_t)(hp_align(shape->bound, sizes->vm.alignment) - size);
    if (recipe.excess)
        hp_shape_adopt(sizes, shape, &recipe);
}

/* Whether padding is likelier than a hole, which has this `chance`. If so, sets the guess. */
static bool is_padding(struct settler *settler, const struct hp_shape *shape, uint64_t excess,
                       double chance, struct hp_guess *guess)
{
    uint64_t runs = hp_runs_of_padding(settler->sizes, excess);
    if (!runs || !shape->may_be_contended)
        return false;
    /* The annotations of the JDK's padded classes are all known. */
    const struct hp_known *known = shape->recipe.known;
    if (known && (known->contended || known->group) && !shape->recorded)
        return false;
    if (runs == 1)
        return shape->guessed && chance <= ODDS_INHERITED;
    double odds = odds_of_padding(settler, shape, runs);
    if (chance > odds || (shape->unpadded && !shape->recorded))
        return false;
    if (hp_guess_padding(settler->sizes, shape, shape, excess, &settler->budget, guess))
        return true;
    struct hp_guess above;
    if (shape->super && may_be_padded(shape->super) && !hp_guess_pads(guess) &&
        hp_guess_padding(settler->sizes, shape->super, shape, excess, &settler->budget, &above))
        return true;
    /* It may be arranged in a rare way, or lie further up. */
    bool possible = hp_guess_pads(guess) || runs <= MOST_UNPLACED_RUNS;
    return possible &&
           (shape->guessed || chance <= odds * (hp_guess_pads(guess) ? NEAR : UNPLACED));
}

static bool is_small_addition(const struct hp_sizes *sizes, const struct hp_shape *shape,
                              uint64_t excess, double chance)
{
    uint64_t least = hp_least_object(&sizes->vm);
    /* The CMS collector gives the smallest objects a word more, which the JVM does not count. */
    if (excess < least && !shape->recorded)
        return sizes->release > 11 || shape->bound - excess != least || shape->guessed;
    const struct hp_shape *super = shape->super;
    bool known = shape->recipe.known || (super && !super->bound && super->recipe.known);
    double odds = shape->guessed ? ODDS_INHERITED : known ? ODDS_INJECTED : 0;
    return excess <= SMALL_EXCESS && chance <= odds;
}

static void weigh_excess(struct settler *settler, struct hp_shape *shape, uint64_t excess)
{
    const struct hp_sizes *sizes = settler->sizes;
    double any_hole = shape->recorded ? 0 : hp_holes_chance(settler->holes, shape);
    double chance = any_hole * hp_holes_share(sizes, excess);
    struct hp_recipe recipe = shape->recipe;
    if (is_padding(settler, shape, excess, chance, &recipe.guess) ||
        is_small_addition(sizes, shape, excess, chance)) {
        meet_bound(sizes, shape, recipe);
    } else if (shape->recorded) {
        meet_bound(sizes, shape, shape->recipe);
    } else if (may_be_padded(shape) && excess <= LARGEST_UNKNOWN && any_hole <= PACKED) {
        settler->unknown += excess > SMALL_EXCESS;
        if (excess > SMALL_EXCESS && !shape->state.padding)
            settler->least_unknown = hp_min(settler->least_unknown, excess);
        if (shape->witnesses > 1 && hp_holes_none(settler->holes))
            meet_bound(sizes, shape, shape->recipe);
    }
}

static uint64_t excess_over_plain(const struct hp_sizes *sizes, const struct hp_shape *shape)
{
    struct hp_layout_state state;
    uint64_t size = hp_shape_try(sizes, shape, &(struct hp_recipe){0}, &state, NULL, NULL);
    return shape->bound > size ? shape->bound - size : 0;
}

/* Where all subclasses of a class with no instances are padded, or the only one in a way that its
 * own fields cannot explain, the padding is likely its own. */
static void infer_from_children(struct settler *settler, struct hp_shape *shape)
{
    const struct hp_shape *child = shape->padded_children[0];
    if (!child || !may_be_padded(shape) || (!shape->padded_children[1] && !child->recipe.excess))
        return;
    struct hp_recipe recipe = shape->recipe;
    hp_guess_padding(settler->sizes, shape, child, excess_over_plain(settler->sizes, child),
                     &settler->budget, &recipe.guess);
    hp_shape_adopt(settler->sizes, shape, &recipe);
}

/* Where a class or an ancestor is not dumped, the length of its records has to do for the fields.
 */
static void settle_unknown_fields(const struct hp_sizes *sizes, struct hp_shape *shape)
{
    uint64_t bytes = shape->cls->longest - shape->cls->packed, id_size = sizes->heap->file.id_size;
    uint64_t most = hp_align(shape->state.end + bytes + sizes->word, sizes->vm.alignment);
    struct hp_recipe recipe = shape->recipe;
    recipe.excess = (int64_t)(bytes / id_size * sizes->vm.reference + bytes % id_size);
    if (shape->bound && (shape->recorded || shape->bound <= most))
        meet_bound(sizes, shape, shape->recipe);
    else
        hp_shape_adopt(sizes, shape, &recipe);
}

static void settle(struct settler *settler, struct hp_shape *shape)
{
    const struct hp_sizes *sizes = settler->sizes;
    uint64_t size = hp_shape_predict(sizes, shape);
    if (shape->cls->longest > shape->cls->packed)
        settle_unknown_fields(sizes, shape);
    else if (!shape->bound)
        infer_from_children(settler, shape);
    else if (size > hp_align(shape->bound, sizes->vm.alignment))
        meet_bound(sizes, shape, shape->recipe);
    else if (size < shape->bound)
        weigh_excess(settler, shape, shape->bound - size);
}

/* A subclass inherits at least one run of padding, so one without any clears all its ancestors. */
static void clear_ancestors(struct hp_sizes *sizes)
{
    for (size_t i = sizes->count; i--;) {
        struct hp_shape *shape = &sizes->shapes[i];
        uint64_t size = hp_shape_size(sizes, shape);
        if (shape->bound &&
            shape->bound < size + hp_min(sizes->vm.contended_padding, SMALL_EXCESS * 2) / 2)
            shape->unpadded = true;
        if (!shape->super)
            continue;
        shape->super->unpadded |= shape->unpadded;
        shape->super->vouched |=
            shape->bound > size && hp_runs_of_padding(sizes, shape->bound - size) >= 2;
    }
}

static void note_padded(struct settler *settler, struct hp_shape *shape)
{
    settler->found_padding = true;
    package_of(settler, shape)->padded++;
    if (!shape->super || shape->super->bound)
        return;
    struct hp_shape **children = shape->super->padded_children;
    bool least = !children[0] || shape->state.padding < children[0]->state.padding;
    children[1] = least ? children[0] : shape;
    children[0] = least ? shape : children[0];
}

static void settle_all(struct settler *settler)
{
    settler->budget = GUESS_BUDGET;
    settler->unknown = 0;
    settler->least_unknown = LARGEST_UNKNOWN;
    for (size_t i = 0; i < settler->sizes->count; i++)
        settle(settler, &settler->sizes->shapes[i]);
}

/* Counts the sampled instances whose distance is explained exactly by contended padding. */
static uint64_t count_padded_samples(const struct hp_sizes *sizes)
{
    uint64_t samples = 0;
    for (const struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count;
         shape++)
        if (shape->state.padding && shape->bound == hp_shape_size(sizes, shape))
            samples += shape->witnesses;
    return samples;
}

/* Where no class of the JDK tells the width of padding, the user's classes may:
 * two or more, nearly all of which it explains, and more instances than the usual width does. */
static void try_other_padding(struct settler *settler)
{
    struct hp_sizes *sizes = settler->sizes;
    uint64_t unknown = settler->unknown, fewest = UINT64_MAX;
    uint64_t padded_samples = count_padded_samples(sizes);
    uint32_t best = sizes->vm.contended_padding;
    /* The least excess is likely two runs, give or take a word. */
    uint32_t half = (uint32_t)(settler->least_unknown / 16 * 8);
    const uint32_t widths[] = {best / 2, half, half + 8, best / 4};
    for (size_t i = 0; i < HP_COUNT(widths); i++) {
        sizes->vm.contended_padding = widths[i];
        settle_all(settler);
        uint64_t misses = settler->unknown;
        for (size_t j = 0; j < sizes->count; j++)
            misses += !!sizes->shapes[j].recipe.excess;
        if (4 * settler->unknown < unknown && misses < fewest &&
            count_padded_samples(sizes) > padded_samples) {
            fewest = misses;
            best = widths[i];
            sizes->evidence[HP_FACT_PADDING] = "distances behind the program's padded classes";
        }
    }
    sizes->vm.contended_padding = best;
    settle_all(settler);
}

bool hp_settle_shapes(struct hp_sizes *sizes)
{
    struct settler settler = {.sizes = sizes, .holes = hp_holes_survey(sizes)};
    if (!settler.holes)
        return false;
    clear_ancestors(sizes);
    settle_all(&settler);
    if (settler.unknown > 1 && sizes->padding_assumed)
        try_other_padding(&settler);
    for (size_t i = 0; i < sizes->count; i++) {
        struct hp_shape *shape = &sizes->shapes[i];
        if (!shape->bound)
            continue;
        package_of(&settler, shape)->classes++;
        if (hp_guess_pads(&shape->recipe.guess) ||
            (shape->recipe.excess > 0 &&
             hp_runs_of_padding(sizes, (uint64_t)shape->recipe.excess) >= 2))
            note_padded(&settler, shape);
    }
    if (settler.found_padding)
        settle_all(&settler);
    free(settler.holes);
    return true;
}
