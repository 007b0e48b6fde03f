#include "load/sizes/padding_width.h"

#include "load/sizes/annotations.h"
#include "load/sizes/holes.h"
#include "load/sizes/placement.h"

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
/* The searches for annotations may lay out so many fields for one candidate. */
#define SEARCH_BUDGET (1 << 15)

struct candidates {
    uint32_t widths[MAX_CANDIDATES];
    unsigned count;
};

static void set_widths(struct hp_sizes *sizes, uint32_t width, uint32_t archive_width)
{
    sizes->vm.contended_padding = width;
    sizes->archive.contended_padding = archive_width;
    HP_FOR_EACH_SIZED_CLASS (sized, sizes) {
        bool inherits_padding = sized->super && sized->super->state.contended;
        if (sized->known_rows || sized->state.contended || inherits_padding)
            hp_predict_size(sizes, sized);
    }
}

static void add_candidate(struct candidates *candidates, int64_t width)
{
    if (width < 0 || width > MAX_WIDTH || width == HP_DEFAULT_PADDING)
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
    int64_t blocks = (int64_t)(padding / HP_DEFAULT_PADDING);
    if (!blocks)
        return;
    int64_t width = HP_DEFAULT_PADDING + difference / blocks;
    add_candidate(candidates, (width + WIDTH_STEP / 2) / WIDTH_STEP * WIDTH_STEP);
}

/*
 * If a hole follows every padded object of the JDK, only the program's classes show the width.
 * They may propose only wide powers of two, because loops often leave equal holes of other sizes.
 */
static void propose_from_program(const struct hp_sizes *sizes, struct candidates *candidates)
{
    HP_FOR_EACH_SIZED_CLASS (sized, sizes) {
        if (sized->samples_at_bound < 2 || !sized->may_be_contended || sized->state.padding)
            continue;
        uint64_t size = hp_modelled_size(sizes, sized);
        for (uint64_t width = 2 * (uint64_t)HP_DEFAULT_PADDING; width <= MAX_WIDTH; width *= 2) {
            uint64_t padded = size + HP_MIN_PADDING_BLOCKS * width;
            if (sized->bound >= padded && sized->bound <= padded + sizes->vm.alignment)
                add_candidate(candidates, (int64_t)width);
        }
    }
}

/* Returns whether a class that cannot come from the class-data archive has the default width. */
static bool propose_widths(const struct hp_sizes *sizes, struct candidates *candidates)
{
    bool confirmed = false;
    HP_FOR_EACH_SIZED_CLASS (sized, sizes) {
        if (!sized->in_fit_sample || !sized->bound || !sized->state.padding)
            continue;
        int64_t difference = (int64_t)(sized->bound - hp_modelled_size(sizes, sized));
        uint64_t inherited = sized->super ? sized->super->state.inner_padding : 0;
        confirmed |= !difference && (sized->cls->public.loader_id || sizes->release <= 11);
        propose(candidates, difference, sized->state.padding);
        propose(candidates, difference, sized->state.padding - inherited);
    }
    return confirmed;
}

static uint64_t cost_of_holes(const struct hp_sizes *sizes, const struct hp_holes *holes,
                              const struct hp_sized_class *sized, uint64_t excess)
{
    double probability =
        hp_hole_probability(holes, sized) * hp_hole_size_probability(sizes, excess);
    uint64_t cap = sized->samples_at_bound > 1 ? MAX_COST_EQUAL_HOLES : MAX_COST_ONE_HOLE;
    uint64_t bits = 0;
    while (bits < cap && probability * (double)(1u << bits) < 1)
        bits++;
    return bits;
}

/* Returns the cost of the cheapest explanation of the class's bound under the current widths. */
static uint64_t cost_of_class(const struct hp_sizes *sizes, const struct hp_holes *holes,
                              const struct hp_sized_class *sized, uint64_t *budget)
{
    uint64_t size = hp_modelled_size(sizes, sized);
    if (!sized->bound || sized->bound == size)
        return 0;
    if (sized->bound < size)
        return COST_OVERLAP;
    uint64_t excess = sized->bound - size;
    uint64_t cost = cost_of_holes(sizes, holes, sized, excess);
    uint64_t blocks = hp_padding_blocks(sizes, excess);
    /* The annotations of the JDK's padded classes are all known. */
    if (sized->known_rows || !sized->may_be_contended || blocks < HP_MIN_PADDING_BLOCKS)
        return cost;
    uint64_t annotated = COST_ANNOTATION + COST_EXTRA_BLOCK * (blocks - HP_MIN_PADDING_BLOCKS);
    struct hp_annotations annotations;
    if (annotated < cost && hp_guess_annotations(sizes, sized, sized, excess, budget, &annotations))
        return annotated;
    return cost;
}

static uint64_t cost_of_widths(struct hp_sizes *sizes, const struct hp_holes *holes, uint32_t width,
                               uint32_t archive_width)
{
    uint64_t cost = 0, budget = SEARCH_BUDGET;
    if (width != HP_DEFAULT_PADDING)
        cost = width & (width - 1) ? COST_OTHER_WIDTH : COST_POWER_OF_TWO_WIDTH;
    set_widths(sizes, width, archive_width);
    HP_FOR_EACH_SIZED_CLASS (sized, sizes)
        cost += cost_of_class(sizes, holes, sized, &budget);
    return cost;
}

/*
 * Classes from the class-data archive keep the default width whatever the JVM's flag says, so each
 * candidate is tried with and without an archive.
 */
static bool choose_width(struct hp_sizes *sizes, const struct candidates *candidates)
{
    struct hp_holes *holes = hp_holes_count(sizes);
    if (!holes)
        return hp_no_memory(sizes->heap);
    uint32_t best = HP_DEFAULT_PADDING, best_archive = HP_DEFAULT_PADDING;
    uint64_t lowest = cost_of_widths(sizes, holes, best, best_archive);
    for (unsigned i = 0; i < candidates->count; i++) {
        uint32_t width = candidates->widths[i];
        const uint32_t archive_widths[] = {width, HP_DEFAULT_PADDING};
        for (size_t j = 0; j < HP_COUNT(archive_widths); j++) {
            uint64_t cost = cost_of_widths(sizes, holes, width, archive_widths[j]);
            if (cost < lowest) {
                lowest = cost;
                best = width;
                best_archive = archive_widths[j];
            }
        }
    }
    hp_holes_free(holes);
    set_widths(sizes, best, best_archive);
    return true;
}

bool hp_detect_padding_width(struct hp_sizes *sizes)
{
    struct candidates candidates = {0};
    hp_predict_all_sizes(sizes);
    bool confirmed = propose_widths(sizes, &candidates);
    if (!confirmed)
        propose_from_program(sizes, &candidates);
    if (candidates.count && !choose_width(sizes, &candidates))
        return false;
    sizes->padding_assumed = !confirmed && sizes->vm.contended_padding == HP_DEFAULT_PADDING;
    if (!sizes->padding_assumed)
        sizes->evidence[HP_FACT_PADDING] = "distances behind contended classes";
    return true;
}
