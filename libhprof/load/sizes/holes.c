#include "load/sizes/holes.h"

#include "base/system.h"

#include <stdlib.h>

#define BUCKET_BITS 13
#define GOLDEN_RATIO_HASH 0x9e3779b97f4a7c15

/* Holes are counted before the width of padding is certain, and it may be as narrow as this. */
#define NARROW_PADDING 32
/* Two blocks of padding can add this much less than their width, by absorbing an alignment gap. */
#define PADDING_TOLERANCE 8

/* In the rate of one region, the rate of the whole heap has the weight of this many samples. */
#define HEAP_RATE_WEIGHT 16

/* Objects from one loop have equal holes, so further samples soon add no more evidence. */
#define TWO_EQUAL_HOLES 0.05
#define MANY_EQUAL_HOLES 0.01

/* The probability of a hole's size falls with the square of that size, and has this maximum. */
#define HOLE_SIZE_SCALE 32.0
#define MAX_HOLE_SIZE_PROBABILITY 0.25

struct hole_stats {
    uint32_t objects, holes;
};

struct hp_holes {
    struct hole_stats heap;
    struct hole_stats regions[1 << BUCKET_BITS]; /* Regions with the same hash share an entry. */
};

static size_t bucket_of(uint64_t address)
{
    return (size_t)((address >> HP_REGION_BITS) * GOLDEN_RATIO_HASH >> (64 - BUCKET_BITS));
}

/* Returns the modelled size if the excess must be a hole, and the bound if it need not be one. */
static uint64_t presumed_size(const struct hp_sizes *sizes, const struct hp_sized_class *sized)
{
    uint64_t size = hp_modelled_size(sizes, sized);
    if (sized->bound < size + hp_min_object_size(&sizes->vm))
        return sized->bound;
    uint64_t width = hp_min(sizes->vm.contended_padding, NARROW_PADDING);
    bool has_room_for_padding = sized->bound + PADDING_TOLERANCE >= size + 2 * width;
    return sized->may_be_contended && has_room_for_padding ? sized->bound : size;
}

static void count_sample(struct hp_holes *holes, const struct hp_sample *sample, uint64_t size)
{
    if (sample->distance < size || hp_ends_region(sample->id, sample->distance))
        return;
    bool has_hole = sample->distance > size;
    struct hole_stats *region = &holes->regions[bucket_of(sample->id)];
    region->objects++;
    region->holes += has_hole;
    holes->heap.objects++;
    holes->heap.holes += has_hole;
}

static void count_arrays(struct hp_holes *holes, const struct hprof_vm_layout *vm,
                         const struct hp_class *cls)
{
    for (uint32_t i = 0; i < cls->sample_count; i++) {
        const struct hp_sample *sample = &cls->samples[i];
        uint64_t size = hp_layout_array_size(vm, cls->public.element_type, sample->length);
        count_sample(holes, sample, size);
    }
}

static void count_instances(struct hp_holes *holes, const struct hp_class *cls, uint64_t size)
{
    for (uint32_t i = 0; i < cls->sample_count; i++)
        count_sample(holes, &cls->samples[i], size);
}

struct hp_holes *hp_holes_count(const struct hp_sizes *sizes)
{
    struct hp_holes *holes = hp_calloc(1, sizeof *holes);
    if (!holes)
        return NULL;
    HP_FOR_EACH_CLASS (cls, sizes->heap) {
        const struct hp_sized_class *sized = hp_sized_class_of(sizes, cls);
        if (!sized)
            count_arrays(holes, &sizes->vm, cls);
        else if (sized->samples_at_bound && cls != sizes->heap->classes.mirror)
            count_instances(holes, cls, presumed_size(sizes, sized));
    }
    return holes;
}

void hp_holes_free(struct hp_holes *holes)
{
    free(holes);
}

bool hp_holes_none(const struct hp_holes *holes)
{
    return !holes->heap.holes;
}

static double hole_rate_near(const struct hp_holes *holes, uint64_t address)
{
    /* Half a hole is added so that the rate is never 0, even if no hole was seen. */
    double heap_rate = (holes->heap.holes + 0.5) / (holes->heap.objects + 1.0);
    const struct hole_stats *region = &holes->regions[bucket_of(address)];
    return (region->holes + HEAP_RATE_WEIGHT * heap_rate) / (region->objects + HEAP_RATE_WEIGHT);
}

double hp_hole_probability(const struct hp_holes *holes, const struct hp_sized_class *sized)
{
    double lowest_rate = 1;
    unsigned samples = 0;
    for (uint32_t i = 0; i < sized->cls->sample_count; i++) {
        const struct hp_sample *sample = &sized->cls->samples[i];
        if (sample->distance != sized->bound || hp_ends_region(sample->id, sample->distance))
            continue;
        double rate = hole_rate_near(holes, sample->id);
        if (rate < lowest_rate)
            lowest_rate = rate;
        samples++;
    }
    if (samples <= 1)
        return lowest_rate;
    return lowest_rate * (samples == 2 ? TWO_EQUAL_HOLES : MANY_EQUAL_HOLES);
}

double hp_hole_size_probability(const struct hp_sizes *sizes, uint64_t size)
{
    if (size < hp_min_object_size(&sizes->vm))
        return 0;
    double probability = HOLE_SIZE_SCALE * sizes->vm.alignment / ((double)size * (double)size);
    return probability < MAX_HOLE_SIZE_PROBABILITY ? probability : MAX_HOLE_SIZE_PROBABILITY;
}
