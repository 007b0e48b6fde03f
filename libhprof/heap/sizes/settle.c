/*
 * Settles each class between the model and its bound.
 *
 * An excess is believed where its cause is likelier than a hole of that size. The likelihoods are
 * rough, and may be: between a packed region and one with holes lie several powers of ten.
 */
#include "base/system.h"
#include "heap/sizes/shape.h"

/* The chance that a class has just this excess because... */
#define ODDS_PADDED 2e-4    /* ...it is contended, with two runs of padding */
#define ODDS_INJECTED 1e-3  /* ...the VM, which knows the class, injects more than `known` says */
#define ODDS_INHERITED 2e-2 /* ...the guess about an ancestor is off by a word or two */
#define ODDS_UNKNOWN 1e-8   /* ...of something that the model does not know of */
#define SMALL_EXCESS 32

#define GUESS_BUDGET (1 << 20) /* fields laid out, in all searches together */
#define PACKAGES 1024

struct settler {
    struct hp_sizes *sizes;
    struct hp_holes *holes;
    uint64_t budget;
    bool found_padding;
    uint64_t unknown; /* classes with a large excess that nothing explains */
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

static double odds_of_padding(struct settler *settler, const struct hp_shape *shape,
                              uint64_t excess)
{
    const struct package *package = package_of(settler, shape);
    double by_neighbours = package->padded / (4.0 * (package->classes + 1));
    double odds = by_neighbours > ODDS_PADDED ? by_neighbours : ODDS_PADDED;
    return odds * 2 * settler->sizes->vm.contended_padding / (double)excess;
}

static bool may_be_padded(const struct hp_shape *shape)
{
    return !shape->unpadded && hp_may_be_contended(shape->cls->public.name);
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

static void weigh_excess(struct settler *settler, struct hp_shape *shape, uint64_t excess)
{
    const struct hp_sizes *sizes = settler->sizes;
    double chance = shape->recorded ? 0 : hp_holes_chance(settler->holes, sizes, shape, excess);
    struct hp_recipe recipe = shape->recipe;
    double odds = 0;
    if (excess <= SMALL_EXCESS)
        odds = shape->guessed ? ODDS_INHERITED : shape->rows ? ODDS_INJECTED : 0;
    double padded = may_be_padded(shape) ? odds_of_padding(settler, shape, excess) : 0;
    if (padded > chance) {
        bool exact = hp_guess_padding(sizes, shape, shape, excess, &settler->budget, &recipe.guess);
        if (hp_guess_pads(&recipe.guess))
            odds = exact || shape->guessed ? padded : padded / 10;
    }
    if (odds == 0 && may_be_padded(shape) && chance <= ODDS_UNKNOWN) {
        odds = ODDS_UNKNOWN;
        settler->unknown += excess > SMALL_EXCESS;
    }
    if (chance <= odds)
        meet_bound(sizes, shape, recipe);
}

static uint64_t excess_over_plain(const struct hp_sizes *sizes, const struct hp_shape *shape)
{
    struct hp_layout_state state;
    uint64_t size = hp_shape_try(sizes, shape, &(struct hp_recipe){0}, &state, NULL, NULL);
    return shape->bound > size ? shape->bound - size : 0;
}

/* Where all subclasses of a class with no instances are padded, the padding is likely its own. */
static void infer_from_children(struct settler *settler, struct hp_shape *shape)
{
    const struct hp_shape *child = shape->padded_children[0];
    if (!shape->padded_children[1] || !may_be_padded(shape))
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
    uint64_t bytes = shape->cls->longest - shape->cls->packed, id_size = sizes->heap->id_size;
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
        if (shape->super && shape->unpadded)
            shape->super->unpadded = true;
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
    for (size_t i = 0; i < settler->sizes->count; i++)
        settle(settler, &settler->sizes->shapes[i]);
}

/* Where no class of the JDK tells the width of padding, the user's classes may. */
static void try_narrower_padding(struct settler *settler)
{
    struct hp_sizes *sizes = settler->sizes;
    uint64_t fewest = settler->unknown;
    uint32_t best = sizes->vm.contended_padding;
    for (uint32_t width = best / 2; fewest && width >= SMALL_EXCESS; width /= 2) {
        sizes->vm.contended_padding = width;
        settle_all(settler);
        if (settler->unknown < fewest) {
            fewest = settler->unknown;
            best = width;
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
    if (settler.unknown && sizes->padding_assumed)
        try_narrower_padding(&settler);
    for (size_t i = 0; i < sizes->count; i++) {
        struct hp_shape *shape = &sizes->shapes[i];
        if (!shape->bound)
            continue;
        package_of(&settler, shape)->classes++;
        if (hp_guess_pads(&shape->recipe.guess))
            note_padded(&settler, shape);
    }
    if (settler.found_padding)
        settle_all(&settler);
    free(settler.holes);
    return true;
}
