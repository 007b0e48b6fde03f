/* Holds a candidate layout against the distances between objects. */
#include "load/sizes/shape.h"

bool hp_arrays_fit(const struct hprof_vm_layout *vm, const struct hp_class *cls)
{
    for (uint32_t i = 0; i < cls->sample_count; i++)
        if (cls->samples[i].distance ==
            hp_layout_array_size(vm, cls->public.element_type, cls->samples[i].length))
            return true;
    return false;
}

struct hp_fit hp_fit_layout(struct hp_sizes *sizes)
{
    struct hp_fit fit = {0};
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        if (!shape->juror)
            continue;
        uint64_t size = hp_shape_predict(sizes, shape);
        uint64_t bound =
            shape->recorded ? hp_align(shape->bound, sizes->vm.alignment) : shape->bound;
        fit.compared += !!bound;
        fit.exact += bound == size;
        fit.too_large += bound && bound < size;
    }
    return fit;
}
