/*
 * Finds the width of contended padding (-XX:ContendedPaddingWidth).
 *
 * Each class that the model pads proposes the width at which it would end exactly at its bound. A
 * hole behind such a class also proposes a width, so no class decides alone. Every candidate is
 * charged for all the coincidences that it needs to explain the distances of all classes, and the
 * cheapest one wins. Costs are in bits: a coincidence of probability p costs -log2(p).
 */
#include "load/sizes/shape.h"

#include <stdlib.h>

#define MAX_CANDIDATES 24
#define MAX_WIDTH 8192
#define WIDTH_STEP 8 /* The JVM accepts only multiples of this. */

/* Few JVMs run with another width, and those that do nearly always choose a power of two. */
#define COST_POWER_OF_TWO_WIDTH 13
#define COST_OTHER_WIDTH 24
/* An object cannot overlap the next, so one class that would do so outweighs any prior. */
#define COST_OVERLAP 32
/* The rate of holes is only an estimate, so the cost of the holes behind one class is capped. */
#define MAX_COST_ONE_HOLE 14
#define MAX_COST_EQUAL_HOLES 20
/* A class that the model does not pad may still have annotations, which a dump does not show. */
#define COST_ANNOTATION 8
#define COST_EXTRA_BLOCK 2
#define SIMPLEST_ANNOTATION_BLOCKS 2
#define SEARCH_BUDGET                                                           \
    (1 << 15) /* The fields that one candidate may lay out to find annotations. \
               */

struct candidates {
    uint32_t widths[MAX_CANDIDATES];
    unsigned count;
};

static void set_widths(struct hp_sizes *sizes, uint32_t width, uint32_t archive_width)
{
    sizes->vm.contended_padding = width;
    sizes->archive.contended_padding = archive_width;
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        bool inherits_padding = shape->super && shape->super->state.contended;
        if (shape->rows || shape->state.contended || inherits_padding)
            hp_shape_predict(sizes, shape);
    }
}

static void add_candidate(struct candidates *candidates, int64_t width)
{
    if (width < 0 || width > MAX_WIDTH || width == HP_USUAL_PADDING)
        return;
    for (unsigned i = 0; i < candidates->count; i++)
        if (candidates->widths[i] == width)
            return;
    if (candidates->count < MAX_CANDIDATES)
        candidates->widths[candidates->count++] = (uint32_t)width;
}

/* Adds the width at which `padding` bytes of the default width would grow by `difference`. */
static void propose(struct candidates *candidates, int64_t difference, uint64_t padding)
{
    int64_t blocks = (int64_t)(padding / HP_USUAL_PADDING);
    if (!blocks)
        return;
    int64_t width = HP_USUAL_PADDING + difference / blocks;
    add_candidate(candidates, (width + WIDTH_STEP / 2) / WIDTH_STEP * WIDTH_STEP);
}

/*
 * If a hole follows every padded object of the JDK, only the program's classes show the width.
 * They may propose only wide powers of two, because loops often leave equal holes of other sizes.
 */
static void propose_from_program(const struct hp_sizes *sizes, struct candidates *candidates)
{
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        if (shape->witnesses < 2 || !shape->may_be_contended || shape->state.padding)
            continue;
        uint64_t size = hp_shape_size(sizes, shape);
        for (uint64_t width = 2 * (uint64_t)HP_USUAL_PADDING; width <= MAX_WIDTH; width *= 2) {
            uint64_t padded = size + SIMPLEST_ANNOTATION_BLOCKS * width;
            if (shape->bound >= padded && shape->bound <= padded + sizes->vm.alignment)
                add_candidate(candidates, (int64_t)width);
        }
    }
}

/* Returns whether a class that cannot come from the class-data archive has the default width. */
static bool propose_widths(const struct hp_sizes *sizes, struct candidates *candidates)
{
    bool confirmed = false;
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        if (!shape->juror || !shape->bound || !shape->state.padding)
            continue;
        int64_t difference = (int64_t)(shape->bound - hp_shape_size(sizes, shape));
        uint64_t inherited = shape->super ? shape->super->state.inner_padding : 0;
        confirmed |= !difference && (shape->cls->public.loader_id || sizes->release <= 11);
        propose(candidates, difference, shape->state.padding);
        propose(candidates, difference, shape->state.padding - inherited);
    }
    return confirmed;
}

static uint64_t cost_of_holes(const struct hp_sizes *sizes, const struct hp_holes *holes,
                              const struct hp_shape *shape, uint64_t excess)
{
    double probability = hp_holes_chance(holes, shape) * hp_holes_share(sizes, excess);
    uint64_t cap = shape->witnesses > 1 ? MAX_COST_EQUAL_HOLES : MAX_COST_ONE_HOLE;
    uint64_t bits = 0;
    while (bits < cap && probability * (double)(1u << bits) < 1)
        bits++;
    return bits;
}

/* Returns the cost of the cheapest explanation of the class's bound under the current widths. */
static uint64_t cost_of_class(const struct hp_sizes *sizes, const struct hp_holes *holes,
                              const struct hp_shape *shape, uint64_t *budget)
{
    uint64_t size = hp_shape_size(sizes, shape);
    if (!shape->bound || shape->bound == size)
        return 0;
    if (shape->bound < size)
        return COST_OVERLAP;
    uint64_t excess = shape->bound - size;
    uint64_t cost = cost_of_holes(sizes, holes, shape, excess);
    uint64_t blocks = hp_runs_of_padding(sizes, excess);
    /* The annotations of the JDK's padded classes are all known. */
    if (shape->rows || !shape->may_be_contended || blocks < SIMPLEST_ANNOTATION_BLOCKS)
        return cost;
    uint64_t annotated = COST_ANNOTATION + COST_EXTRA_BLOCK * (blocks - SIMPLEST_ANNOTATION_BLOCKS);
    struct hp_guess guess;
    if (annotated < cost && hp_guess_padding(sizes, shape, shape, excess, budget, &guess))
        return annotated;
    return cost;
}

static uint64_t cost_of_widths(struct hp_sizes *sizes, const struct hp_holes *holes, uint32_t width,
                               uint32_t archive_width)
{
    uint64_t cost = 0, budget = SEARCH_BUDGET;
    if (width != HP_USUAL_PADDING)
        cost = width & (width - 1) ? COST_OTHER_WIDTH : COST_POWER_OF_TWO_WIDTH;
    set_widths(sizes, width, archive_width);
    for (size_t i = 0; i < sizes->count; i++)
        cost += cost_of_class(sizes, holes, &sizes->shapes[i], &budget);
    return cost;
}

/*
 * Classes from the class-data archive keep the default width whatever the JVM's flag says, so each
 * candidate is tried with and without an archive.
 */
static bool choose_width(struct hp_sizes *sizes, const struct candidates *candidates)
{
    struct hp_holes *holes = hp_holes_survey(sizes);
    if (!holes)
        return false;
    uint32_t best = HP_USUAL_PADDING, best_archive = HP_USUAL_PADDING;
    uint64_t lowest = cost_of_widths(sizes, holes, best, best_archive);
    for (unsigned i = 0; i < candidates->count; i++) {
        uint32_t width = candidates->widths[i];
        const uint32_t archive_widths[] = {width, HP_USUAL_PADDING};
        for (size_t j = 0; j < HP_COUNT(archive_widths); j++) {
            uint64_t cost = cost_of_widths(sizes, holes, width, archive_widths[j]);
            if (cost < lowest) {
                lowest = cost;
                best = width;
                best_archive = archive_widths[j];
            }
        }
    }
    free(holes);
    set_widths(sizes, best, best_archive);
    return true;
}

bool hp_fit_padding(struct hp_sizes *sizes)
{
    struct candidates candidates = {0};
    for (size_t i = 0; i < sizes->count; i++)
        hp_shape_predict(sizes, &sizes->shapes[i]);
    bool confirmed = propose_widths(sizes, &candidates);
    if (!confirmed)
        propose_from_program(sizes, &candidates);
    if (candidates.count && !choose_width(sizes, &candidates))
        return false;
    sizes->padding_assumed = !confirmed && sizes->vm.contended_padding == HP_USUAL_PADDING;
    if (!sizes->padding_assumed)
        sizes->evidence[HP_FACT_PADDING] = "distances behind contended classes";
    return true;
}
