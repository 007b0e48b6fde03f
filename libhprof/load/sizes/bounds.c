#include "load/sizes/bounds.h"

#include "load/sizes/holes.h"
#include "load/sizes/recorded.h"
#include "model/metadata.h"

/* Returns HPROF_ABSENT if the producer wrote no size. ART and GraalVM write 0 if sizes vary. */
static uint64_t recorded_size(const struct hp_sizes *sizes, const struct hp_class *cls,
                              bool has_classic_sizes)
{
    if (hp_has_metadata(sizes->heap))
        return hp_recorded_size(cls, has_classic_sizes);
    return !sizes->is_hotspot && cls->dumped_size ? cls->dumped_size : HPROF_ABSENT;
}

static void measure_bound(const struct hp_sizes *sizes, struct hp_sized_class *sized)
{
    const struct hp_class *cls = sized->cls;
    sized->bound = 0;
    sized->samples_at_bound = 0;
    /* Stack chunks differ in size, so chunks.c checks each of them separately. */
    if (!sizes->ids_are_addresses || !strcmp(cls->public.name, hp_known_names()->chunk_class))
        return;
    /* A distance that leaves no room for the fields can only come from a damaged id. */
    uint64_t minimum =
        sizes->vm.header + sized->primitive_bytes + sized->reference_count * sizes->vm.reference;
    for (uint32_t i = 0; i < cls->sample_count; i++) {
        uint64_t distance = cls->samples[i].distance;
        if (!distance || distance < minimum || distance > INT32_MAX)
            continue;
        if (!sized->bound || distance < sized->bound) {
            sized->bound = distance;
            sized->samples_at_bound = 0;
        }
        sized->samples_at_bound += distance == sized->bound;
    }
}

void hp_set_bounds(const struct hp_sizes *sizes)
{
    bool has_classic_sizes = hp_has_classic_sizes(sizes->heap);
    HP_FOR_EACH_SIZED_CLASS (sized, sizes) {
        uint64_t size = recorded_size(sizes, sized->cls, has_classic_sizes);
        sized->recorded = size != HPROF_ABSENT;
        if (sized->recorded)
            sized->bound = size;
        else
            measure_bound(sizes, sized);
    }
}

struct hp_checked_size hp_check_object_size(const struct hp_sizes *sizes, uint64_t id,
                                            uint64_t modelled, uint64_t minimum)
{
    struct hp_checked_size unconfirmed = {.size = modelled};
    uint64_t distance = sizes->ids_are_addresses ? hp_ids_distance(&sizes->heap->ids, id) : 0;
    if (!distance || distance < minimum)
        return unconfirmed;
    if (distance >= modelled + hp_min_object_size(&sizes->vm))
        return unconfirmed;
    if (distance > modelled && hp_ends_region(id, distance))
        return unconfirmed;
    return (struct hp_checked_size){.size = distance, .measured = true};
}
