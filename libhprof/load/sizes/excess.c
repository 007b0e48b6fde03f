/*
 * An excess is accepted if its cause is more likely than a hole of the same size. The probabilities
 * are only rough. That is enough, because the probability of a hole differs by several orders of
 * magnitude between a compacted region and a fragmented one.
 */
#include "load/sizes/excess.h"

#include "base/system.h"
#include "load/sizes/annotations.h"
#include "load/sizes/holes.h"
#include "load/sizes/placement.h"

#include <stdlib.h>

/* A class is contended, and has two blocks of padding. */
#define PRIOR_PADDED 5e-5
/* The VM injects more into one of its own classes than known.c says. */
#define PRIOR_INJECTED 1e-4
/* The guess about an ancestor is wrong by a few bytes, or by one block of padding. */
#define PRIOR_WRONG_ANCESTOR 2e-2
/* The share of padded classes in a package is divided by this to give a prior for the others. */
#define PACKAGE_DISCOUNT 4.0

/* These are the shares of padded classes that the search misses narrowly, or misses entirely. */
#define SHARE_NEAR_MISS 0.05
#define SHARE_NO_MATCH 0.002
/* This is the probability that holes also imitate padding in a subclass. */
#define SUBCLASS_COINCIDENCE 0.01

#define MAX_SMALL_EXCESS 32     /* Injected fields may explain this much. */
#define MAX_UNMATCHED_BLOCKS 12 /* More blocks are accepted only if the search comes close. */
#define MIN_INHERITED_PADDING 32

/* If holes are rarer than this, a large excess without a cause suggests another padding width. */
#define COMPACTED_HOLE_PROBABILITY 2e-4
#define MAX_SUSPECT_EXCESS 32768
/* Another width must reduce the number of classes with such an excess by more than this factor. */
#define SUSPECT_REDUCTION 4
#define WIDTH_STEP 8

#define SEARCH_BUDGET (1 << 20) /* All searches of one pass may lay out so many fields. */
#define PACKAGE_BUCKETS 1024

/* What the subclasses of a class say about its padding. */
struct subclass_evidence {
    bool subclass_confirms_padding; /* A subclass also has an excess of whole blocks. */
    bool padding_ruled_out;         /* The class or a descendant has no room for padding. */
    /* These are set only for a class without instances. */
    const struct hp_sized_class *least_padded_subclass;
    bool has_several_padded_subclasses;
};

struct package_stats {
    uint32_t classes, padded;
};

struct resolver {
    struct hp_sizes *sizes;
    struct hp_holes *holes;
    struct subclass_evidence *evidence; /* It has an entry for each of sizes->classes. */
    uint64_t budget;
    /* A suspect is a class in a compacted region that has a large excess without a cause. */
    uint64_t suspects, smallest_suspect_excess;
    /* The first pass fills this, because a package with one padded class often has more. */
    struct package_stats packages[PACKAGE_BUCKETS];
};

static struct subclass_evidence *evidence_for(const struct resolver *resolver,
                                              const struct hp_sized_class *sized)
{
    return &resolver->evidence[sized - resolver->sizes->classes];
}

static struct package_stats *package_of(struct resolver *resolver,
                                        const struct hp_sized_class *sized)
{
    const char *name = sized->cls->public.name, *end = strrchr(name, '.');
    uint32_t hash = 0;
    for (; end && name < end; name++)
        hash = hash * 31 + (uint8_t)*name;
    return &resolver->packages[hash % PACKAGE_BUCKETS];
}

static bool may_be_padded(const struct resolver *resolver, const struct hp_sized_class *sized)
{
    return sized->may_be_contended && !evidence_for(resolver, sized)->padding_ruled_out;
}

static double prior_of_padding(struct resolver *resolver, const struct hp_sized_class *sized,
                               uint64_t blocks)
{
    const struct package_stats *package = package_of(resolver, sized);
    double prior = package->padded / (PACKAGE_DISCOUNT * (package->classes + 1));
    if (prior < PRIOR_PADDED)
        prior = PRIOR_PADDED;
    /* Classes with many contended groups are rare, so the prior falls with the cube of blocks. */
    double ratio = HP_MIN_PADDING_BLOCKS / (double)blocks;
    prior = prior * ratio * ratio * ratio;
    if (evidence_for(resolver, sized)->subclass_confirms_padding)
        prior /= SUBCLASS_COINCIDENCE;
    return prior;
}

/* Applies the assumptions, and records any remaining difference from the bound as unexplained. */
static void accept_bound(const struct hp_sizes *sizes, struct hp_sized_class *sized,
                         struct hp_assumptions assumptions)
{
    uint64_t size = hp_apply_assumptions(sizes, sized, &assumptions);
    assumptions.excess = (int64_t)(hp_align(sized->bound, sizes->vm.alignment) - size);
    if (assumptions.excess)
        hp_apply_assumptions(sizes, sized, &assumptions);
}

static bool superclass_explains(struct resolver *resolver, const struct hp_sized_class *sized,
                                uint64_t excess)
{
    struct hp_annotations unused;
    if (!sized->super || !may_be_padded(resolver, sized->super))
        return false;
    return hp_guess_annotations(resolver->sizes, sized->super, sized, excess, &resolver->budget,
                                &unused);
}

/* Whether padding is more likely than a hole of this probability. This may set `annotations`. */
static bool is_padding(struct resolver *resolver, const struct hp_sized_class *sized,
                       uint64_t excess, double hole, struct hp_annotations *annotations)
{
    uint64_t blocks = hp_padding_blocks(resolver->sizes, excess);
    if (!blocks || !sized->may_be_contended)
        return false;
    /* The annotations of the JDK's padded classes are all known. */
    if (hp_known_is_padded(sized->assumptions.known) && !sized->recorded)
        return false;
    if (blocks < HP_MIN_PADDING_BLOCKS)
        return sized->guessed && hole <= PRIOR_WRONG_ANCESTOR;
    if (evidence_for(resolver, sized)->padding_ruled_out && !sized->recorded)
        return false;
    double prior = prior_of_padding(resolver, sized, blocks);
    if (hole > prior)
        return false;
    if (hp_guess_annotations(resolver->sizes, sized, sized, excess, &resolver->budget, annotations))
        return true;
    if (hp_has_annotations(annotations))
        return sized->guessed || hole <= prior * SHARE_NEAR_MISS;
    if (superclass_explains(resolver, sized, excess))
        return true;
    /* The annotations may be unusual, or they may be on a more distant ancestor. */
    if (blocks > MAX_UNMATCHED_BLOCKS)
        return false;
    return sized->guessed || hole <= prior * SHARE_NO_MATCH;
}

/* The CMS collector gives the smallest objects an extra word, which the JVM does not count. */
static bool may_be_cms_rounding(const struct hp_sizes *sizes, const struct hp_sized_class *sized,
                                uint64_t excess)
{
    bool is_smallest = sized->bound - excess == hp_min_object_size(&sizes->vm);
    return sizes->release <= 11 && is_smallest && !sized->guessed;
}

static double prior_of_hidden_fields(const struct hp_sized_class *sized)
{
    const struct hp_sized_class *super = sized->super;
    if (sized->guessed)
        return PRIOR_WRONG_ANCESTOR;
    bool has_unmeasured_known_super = super && !super->bound && super->assumptions.known;
    return sized->assumptions.known || has_unmeasured_known_super ? PRIOR_INJECTED : 0;
}

/* Whether a few bytes of unknown fields are more likely than a hole of this probability. */
static bool is_hidden_field(const struct hp_sizes *sizes, const struct hp_sized_class *sized,
                            uint64_t excess, double hole)
{
    if (excess < hp_min_object_size(&sizes->vm) && !sized->recorded)
        return !may_be_cms_rounding(sizes, sized, excess);
    return excess <= MAX_SMALL_EXCESS && hole <= prior_of_hidden_fields(sized);
}

static void note_suspect(struct resolver *resolver, const struct hp_sized_class *sized,
                         uint64_t excess)
{
    resolver->suspects++;
    if (!sized->state.padding)
        resolver->smallest_suspect_excess = hp_min(resolver->smallest_suspect_excess, excess);
}

static void resolve_excess(struct resolver *resolver, struct hp_sized_class *sized, uint64_t excess)
{
    const struct hp_sizes *sizes = resolver->sizes;
    double any_hole = sized->recorded ? 0 : hp_hole_probability(resolver->holes, sized);
    double hole = any_hole * hp_hole_size_probability(sizes, excess);
    struct hp_assumptions assumptions = sized->assumptions;
    if (is_padding(resolver, sized, excess, hole, &assumptions.annotations) ||
        is_hidden_field(sizes, sized, excess, hole)) {
        accept_bound(sizes, sized, assumptions);
        return;
    }
    if (sized->recorded) {
        accept_bound(sizes, sized, sized->assumptions);
        return;
    }
    bool is_compacted = any_hole <= COMPACTED_HOLE_PROBABILITY;
    if (!is_compacted || excess > MAX_SUSPECT_EXCESS || !may_be_padded(resolver, sized))
        return;
    if (excess > MAX_SMALL_EXCESS)
        note_suspect(resolver, sized, excess);
    if (sized->samples_at_bound > 1 && hp_holes_none(resolver->holes))
        accept_bound(sizes, sized, sized->assumptions);
}

static uint64_t excess_without_assumptions(const struct hp_sizes *sizes,
                                           const struct hp_sized_class *sized)
{
    struct hp_layout_state state;
    uint64_t size = hp_try_assumptions(sizes, sized, &(struct hp_assumptions){0}, &state, NULL);
    return sized->bound > size ? sized->bound - size : 0;
}

/*
 * A class without instances probably has the padding itself if several of its subclasses are
 * padded, or if the only one is padded in a way that its own fields cannot explain.
 */
static void infer_from_subclasses(struct resolver *resolver, struct hp_sized_class *sized)
{
    const struct hp_sizes *sizes = resolver->sizes;
    const struct subclass_evidence *evidence = evidence_for(resolver, sized);
    const struct hp_sized_class *subclass = evidence->least_padded_subclass;
    if (!subclass || !may_be_padded(resolver, sized))
        return;
    if (!evidence->has_several_padded_subclasses && !subclass->assumptions.excess)
        return;
    struct hp_assumptions assumptions = sized->assumptions;
    hp_guess_annotations(sizes, sized, subclass, excess_without_assumptions(sizes, subclass),
                         &resolver->budget, &assumptions.annotations);
    hp_apply_assumptions(sizes, sized, &assumptions);
}

/* If a class or an ancestor has no CLASS_DUMP, only the length of the records shows its fields. */
static void resolve_undeclared_fields(const struct hp_sizes *sizes, struct hp_sized_class *sized)
{
    uint64_t bytes = sized->cls->longest - sized->cls->packed;
    uint64_t maximum =
        hp_align(sized->state.end + bytes + sizes->pointer_size, sizes->vm.alignment);
    if (sized->bound && (sized->recorded || sized->bound <= maximum)) {
        accept_bound(sizes, sized, sized->assumptions);
        return;
    }
    /* Without a usable bound, as many of the fields as possible are taken to be references. */
    uint64_t id_size = sizes->heap->file.id_size;
    struct hp_assumptions assumptions = sized->assumptions;
    assumptions.excess = (int64_t)(bytes / id_size * sizes->vm.reference + bytes % id_size);
    hp_apply_assumptions(sizes, sized, &assumptions);
}

static void resolve_class(struct resolver *resolver, struct hp_sized_class *sized)
{
    const struct hp_sizes *sizes = resolver->sizes;
    uint64_t size = hp_predict_size(sizes, sized);
    if (sized->cls->longest > sized->cls->packed)
        resolve_undeclared_fields(sizes, sized);
    else if (!sized->bound)
        infer_from_subclasses(resolver, sized);
    else if (size > hp_align(sized->bound, sizes->vm.alignment))
        accept_bound(sizes, sized, sized->assumptions);
    else if (size < sized->bound)
        resolve_excess(resolver, sized, sized->bound - size);
}

static void resolve_all_classes(struct resolver *resolver)
{
    resolver->budget = SEARCH_BUDGET;
    resolver->suspects = 0;
    resolver->smallest_suspect_excess = MAX_SUSPECT_EXCESS;
    HP_FOR_EACH_SIZED_CLASS (sized, resolver->sizes)
        resolve_class(resolver, sized);
}

/* A subclass inherits at least one block, so one without padding rules it out in all ancestors. */
static void collect_subclass_evidence(struct resolver *resolver)
{
    const struct hp_sizes *sizes = resolver->sizes;
    uint64_t min_padding = hp_min(sizes->vm.contended_padding / 2, MIN_INHERITED_PADDING);
    for (size_t i = sizes->count; i--;) {
        const struct hp_sized_class *sized = &sizes->classes[i];
        struct subclass_evidence *own = evidence_for(resolver, sized);
        uint64_t size = hp_modelled_size(sizes, sized);
        if (sized->bound && sized->bound < size + min_padding)
            own->padding_ruled_out = true;
        if (!sized->super)
            continue;
        struct subclass_evidence *super = evidence_for(resolver, sized->super);
        super->padding_ruled_out |= own->padding_ruled_out;
        uint64_t blocks = sized->bound > size ? hp_padding_blocks(sizes, sized->bound - size) : 0;
        super->subclass_confirms_padding |= blocks >= HP_MIN_PADDING_BLOCKS;
    }
}

/* Counts the sampled instances whose distance is explained exactly by contended padding. */
static uint64_t count_padded_samples(const struct hp_sizes *sizes)
{
    uint64_t samples = 0;
    HP_FOR_EACH_SIZED_CLASS (sized, sizes)
        if (sized->state.padding && sized->bound == hp_modelled_size(sizes, sized))
            samples += sized->samples_at_bound;
    return samples;
}

static uint64_t count_unexplained_classes(const struct resolver *resolver)
{
    uint64_t count = resolver->suspects;
    HP_FOR_EACH_SIZED_CLASS (sized, resolver->sizes)
        count += sized->assumptions.excess != 0;
    return count;
}

/*
 * If no class of the JDK shows the width of padding, the program's classes may. Another width must
 * explain nearly all suspects, and more instances than the default width does.
 */
static void try_other_widths(struct resolver *resolver)
{
    struct hp_sizes *sizes = resolver->sizes;
    uint64_t suspects = resolver->suspects, padded_samples = count_padded_samples(sizes);
    uint64_t fewest_unexplained = UINT64_MAX;
    uint32_t best = sizes->vm.contended_padding;
    /* The smallest excess is probably two blocks, give or take an alignment gap. */
    uint64_t block = resolver->smallest_suspect_excess / HP_MIN_PADDING_BLOCKS;
    uint32_t estimate = (uint32_t)(block / WIDTH_STEP * WIDTH_STEP);
    const uint32_t widths[] = {best / 2, estimate, estimate + WIDTH_STEP, best / 4};
    for (size_t i = 0; i < HP_COUNT(widths); i++) {
        sizes->vm.contended_padding = widths[i];
        resolve_all_classes(resolver);
        if (SUSPECT_REDUCTION * resolver->suspects >= suspects)
            continue;
        if (count_padded_samples(sizes) <= padded_samples)
            continue;
        uint64_t unexplained = count_unexplained_classes(resolver);
        if (unexplained < fewest_unexplained) {
            fewest_unexplained = unexplained;
            best = widths[i];
            sizes->evidence[HP_FACT_PADDING] = "distances behind the program's padded classes";
        }
    }
    sizes->vm.contended_padding = best;
    resolve_all_classes(resolver);
}

static bool has_guessed_padding(const struct hp_sizes *sizes, const struct hp_sized_class *sized)
{
    int64_t excess = sized->assumptions.excess;
    if (hp_has_annotations(&sized->assumptions.annotations))
        return true;
    return excess > 0 && hp_padding_blocks(sizes, (uint64_t)excess) >= HP_MIN_PADDING_BLOCKS;
}

static void note_padded_subclass(struct resolver *resolver, const struct hp_sized_class *subclass)
{
    struct subclass_evidence *evidence = evidence_for(resolver, subclass->super);
    const struct hp_sized_class *least = evidence->least_padded_subclass;
    if (least)
        evidence->has_several_padded_subclasses = true;
    if (!least || subclass->state.padding < least->state.padding)
        evidence->least_padded_subclass = subclass;
}

/*
 * Records the padding that one pass found as evidence for the next. Returns whether it found any.
 */
static bool collect_padded_classes(struct resolver *resolver)
{
    bool found = false;
    HP_FOR_EACH_SIZED_CLASS (sized, resolver->sizes) {
        if (!sized->bound)
            continue;
        struct package_stats *package = package_of(resolver, sized);
        package->classes++;
        if (!has_guessed_padding(resolver->sizes, sized))
            continue;
        found = true;
        package->padded++;
        if (sized->super && !sized->super->bound)
            note_padded_subclass(resolver, sized);
    }
    return found;
}

static void run_passes(struct resolver *resolver)
{
    collect_subclass_evidence(resolver);
    resolve_all_classes(resolver);
    if (resolver->suspects > 1 && resolver->sizes->padding_assumed)
        try_other_widths(resolver);
    if (collect_padded_classes(resolver))
        resolve_all_classes(resolver);
}

bool hp_resolve_excesses(struct hp_sizes *sizes)
{
    struct resolver resolver = {.sizes = sizes};
    resolver.holes = hp_holes_count(sizes);
    resolver.evidence = hp_backing_calloc(hp_heap_backing(sizes->heap), sizes->count + 1,
                                          sizeof *resolver.evidence);
    bool allocated = resolver.holes && resolver.evidence;
    if (allocated)
        run_passes(&resolver);
    hp_holes_free(resolver.holes);
    hp_backing_free(resolver.evidence);
    if (!allocated)
        return hp_no_memory(sizes->heap);
    return true;
}
