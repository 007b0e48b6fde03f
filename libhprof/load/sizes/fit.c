#include "load/sizes/fit.h"

#include "load/sizes/placement.h"

/* The sample has about this many classes, plus their ancestors and the classes of known.c. */
#define SAMPLE_CLASSES 256

/* Its new ancestors go in front of it, because its layout is predicted from theirs. */
void hp_add_to_fit_sample(struct hp_sizes *sizes, struct hp_sized_class *sized)
{
    struct hp_sized_class *first = NULL;
    for (struct hp_sized_class *each = sized; each && !each->in_fit_sample; each = each->super) {
        each->in_fit_sample = true;
        each->next_sampled = first;
        first = each;
    }
    if (!first)
        return;
    *(sizes->last_sampled ? &sizes->last_sampled->next_sampled : &sizes->first_sampled) = first;
    sizes->last_sampled = sized;
}

/* The sample is spread over all classes, because the first ones may all be from the archive. */
void hp_choose_fit_sample(struct hp_sizes *sizes)
{
    size_t with_bound = 0;
    HP_FOR_EACH_SIZED_CLASS (sized, sizes)
        with_bound += sized->bound != 0;
    size_t stride = with_bound / SAMPLE_CLASSES + 1, seen = 0;
    HP_FOR_EACH_SIZED_CLASS (sized, sizes) {
        if (!sized->bound)
            continue;
        if (seen % stride == 0 || sized->has_known_ancestor)
            hp_add_to_fit_sample(sizes, sized);
        seen++;
    }
}

struct hp_fit hp_fit_layout(const struct hp_sizes *sizes)
{
    struct hp_fit fit = {0};
    for (struct hp_sized_class *sized = sizes->first_sampled; sized; sized = sized->next_sampled) {
        uint64_t size = hp_predict_size(sizes, sized);
        if (!sized->bound)
            continue;
        uint64_t bound =
            sized->recorded ? hp_align(sized->bound, sizes->vm.alignment) : sized->bound;
        fit.compared++;
        fit.exact += size == bound;
        fit.too_large += size > bound;
    }
    return fit;
}

uint32_t hp_count_exact_arrays(const struct hprof_vm_layout *vm, const struct hp_class *cls)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < cls->sample_count; i++) {
        const struct hp_sample *sample = &cls->samples[i];
        uint64_t size = hp_layout_array_size(vm, cls->public.element_type, sample->length);
        count += sample->distance == size;
    }
    return count;
}
