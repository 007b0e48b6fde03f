/*
 * A compacting collector leaves few holes and a concurrent one many, but even G1 has both kinds of
 * region. So holes are counted by region: behind sampled objects whose size is not in doubt.
 */
#include "base/system.h"
#include "load/sizes/shape.h"

#define SPACE_ALIGNMENT 65536 /* of the start of any region or generation */
#define NARROW_PADDING 32     /* the width may yet turn out to be this */
#define BUCKET_BITS 13
#define HEAP_WEIGHT 16 /* the whole heap's rate counts as so many of a region's own samples */

struct tally {
    uint32_t objects, holes;
};

struct hp_holes {
    struct tally all;
    struct tally regions[1 << BUCKET_BITS];
};

static size_t bucket_of(uint64_t address)
{
    return (size_t)((address >> HP_REGION_BITS) * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS));
}

/* The size that its samples are held against: the bound, where padding might account for that. */
static uint64_t surveyed_size(const struct hp_sizes *sizes, const struct hp_shape *shape)
{
    uint64_t size = hp_shape_size(sizes, shape);
    uint64_t width = hp_min(sizes->vm.contended_padding, NARROW_PADDING);
    bool is_hole = shape->bound >= size + hp_least_object(&sizes->vm) &&
                   (shape->bound + 8 < size + 2 * width || !shape->may_be_contended);
    return is_hole ? size : shape->bound;
}

static void count_sample(struct hp_holes *holes, const struct hp_sample *sample, uint64_t size)
{
    if (sample->distance < size || hp_ends_region(sample->id, sample->distance))
        return;
    struct tally *region = &holes->regions[bucket_of(sample->id)];
    region->objects++;
    region->holes += sample->distance > size;
    holes->all.objects++;
    holes->all.holes += sample->distance > size;
}

struct hp_holes *hp_holes_survey(const struct hp_sizes *sizes)
{
    const struct hprof_heap *heap = sizes->heap;
    struct hp_holes *holes = hp_calloc(1, sizeof *holes);
    for (uint32_t i = 0; holes && i < heap->classes.count; i++) {
        const struct hp_class *cls = &heap->classes.items[i];
        const struct hp_shape *shape = sizes->by_class[i];
        if (shape && (!shape->witnesses || cls == heap->classes.mirror))
            continue;
        uint64_t size = shape ? surveyed_size(sizes, shape) : 0;
        for (uint32_t j = 0; j < cls->sample_count; j++) {
            if (!shape)
                size = hp_layout_array_size(&sizes->vm, cls->public.element_type,
                                            cls->samples[j].length);
            count_sample(holes, &cls->samples[j], size);
        }
    }
    return holes;
}

bool hp_holes_none(const struct hp_holes *holes)
{
    return !holes->all.holes;
}

double hp_holes_share(const struct hp_sizes *sizes, uint64_t size)
{
    double share = 32.0 * sizes->vm.alignment / ((double)size * (double)size);
    return size < hp_least_object(&sizes->vm) ? 0 : share < 0.25 ? share : 0.25;
}

double hp_holes_chance(const struct hp_holes *holes, const struct hp_shape *shape)
{
    double rate = 1, overall = (holes->all.holes + 0.5) / (holes->all.objects + 1.0);
    unsigned witnesses = 0;
    for (uint32_t i = 0; i < shape->cls->sample_count; i++) {
        const struct hp_sample *sample = &shape->cls->samples[i];
        if (sample->distance != shape->bound || hp_ends_region(sample->id, sample->distance))
            continue;
        const struct tally *region = &holes->regions[bucket_of(sample->id)];
        double here = (region->holes + HEAP_WEIGHT * overall) / (region->objects + HEAP_WEIGHT);
        rate = here < rate ? here : rate;
        witnesses++;
    }
    /* A loop leaves the same hole behind each object, so more witnesses soon add nothing. */
    return rate * (witnesses <= 1 ? 1 : witnesses == 2 ? 0.05 : 0.01);
}
