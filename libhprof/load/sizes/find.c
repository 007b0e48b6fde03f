#include "load/sizes/find.h"

#include "load/sizes/bounds.h"
#include "load/sizes/chunks.h"
#include "load/sizes/detect.h"
#include "load/sizes/excess.h"
#include "load/sizes/fit.h"
#include "load/sizes/mirrors.h"
#include "load/sizes/overrides.h"
#include "load/sizes/placement.h"
#include "load/sizes/recorded.h"
#include "model/metadata.h"

static void add_class(struct hp_sizes *sizes, struct hp_class *cls)
{
    struct hp_sized_class *sized = &sizes->classes[sizes->count++];
    sizes->by_class[cls->index] = sized;
    sized->cls = cls;
    sized->super = hp_sized_class_of(sizes, cls->super);
    if (sizes->is_hotspot && !cls->public.loader_id)
        sized->known_rows = hp_known_first(cls->public.name);
    sized->has_known_ancestor = sized->known_rows;
    sized->may_be_contended = hp_may_be_contended(cls->public.name);
    if (sized->super) {
        sized->has_known_ancestor |= sized->super->has_known_ancestor;
        sized->primitive_bytes = sized->super->primitive_bytes;
        sized->reference_count = sized->super->reference_count;
    }
    for (uint32_t i = 0; i < cls->field_count; i++) {
        enum hprof_type type = cls->fields[i].public.type;
        sized->primitive_bytes += hp_type_width(type, 0);
        sized->reference_count += type == HPROF_TYPE_OBJECT;
    }
}

static void add_class_after_ancestors(struct hp_sizes *sizes, struct hp_class *cls)
{
    struct hp_class *missing[HP_MAX_DEPTH];
    size_t count = 0;
    for (; cls && !cls->public.element_type && !hp_sized_class_of(sizes, cls); cls = cls->super)
        missing[count++] = cls;
    while (count)
        add_class(sizes, missing[--count]);
}

static struct hp_sizes *create_sizes(struct hprof_heap *heap)
{
    struct hp_sizes *sizes = hp_heap_alloc(heap, sizeof *sizes);
    if (!sizes)
        return NULL;
    sizes->classes = hp_heap_alloc(heap, heap->classes.count * sizeof *sizes->classes);
    sizes->by_class = hp_heap_alloc(heap, heap->classes.count * sizeof(struct hp_sized_class *));
    if (!sizes->classes || !sizes->by_class)
        return NULL;
    bool from_jvm_memory =
        heap->dialect == HP_DIALECT_HOTSPOT || heap->dialect == HP_DIALECT_SERVICEABILITY;
    sizes->heap = heap;
    sizes->pointer_size = heap->file.id_size;
    sizes->ids_are_addresses = from_jvm_memory || heap->dialect == HP_DIALECT_GRAALVM;
    sizes->is_hotspot = from_jvm_memory || heap->dialect == HP_DIALECT_AGENT;
    sizes->fields_reversed = hp_known_fields_reversed(heap);
    sizes->release = hp_known_release(heap);
    HP_FOR_EACH_CLASS (cls, heap)
        add_class_after_ancestors(sizes, cls);
    return sizes;
}

static bool lay_out_classes(struct hp_sizes *sizes)
{
    hp_predict_all_sizes(sizes);
    if (!sizes->is_hotspot)
        return true;
    return hp_resolve_excesses(sizes);
}

/*
 * An override applies even if the addresses contradict it. In that case the hidden parts of each
 * class are found in the detected layout, and are then laid out again in the requested one.
 */
static bool lay_out_against_addresses(struct hp_sizes *sizes)
{
    if (!lay_out_classes(sizes))
        return false;
    if (!hp_apply_overrides(sizes))
        return false;
    sizes->ids_are_addresses = false;
    HP_FOR_EACH_SIZED_CLASS (sized, sizes) {
        sized->bound = 0;
        sized->recorded = false;
        hp_apply_assumptions(sizes, sized, &sized->assumptions);
    }
    return true;
}

static bool lay_out_with_overrides(struct hp_sizes *sizes)
{
    struct hp_sizes requested = *sizes;
    if (!hp_apply_overrides(&requested))
        return false;
    sizes->overridden = !hp_layouts_equal(&requested.vm, &sizes->vm);
    requested.overridden = sizes->overridden;
    if (sizes->is_hotspot && sizes->overridden) {
        struct hp_fit requested_fit = hp_fit_layout(&requested);
        struct hp_fit detected_fit = hp_fit_layout(sizes);
        if (requested_fit.exact < detected_fit.exact)
            return lay_out_against_addresses(sizes);
    }
    *sizes = requested;
    return lay_out_classes(sizes);
}

static enum hprof_size_source source_of(const struct hp_class *cls, bool recorded, bool measured)
{
    if (recorded)
        return hp_recorded_source(cls);
    return measured ? HPROF_SIZE_MEASURED : HPROF_SIZE_MODELLED;
}

static void store_size(const struct hp_sizes *sizes, struct hp_class *cls)
{
    const struct hp_sized_class *sized = hp_sized_class_of(sizes, cls);
    cls->mirror_size = hp_recorded_mirror_size(cls);
    if (sized) {
        uint64_t size = sized->recorded ? sized->bound : hp_modelled_size(sizes, sized);
        cls->public.instance_size = size;
        cls->public.size_source = source_of(cls, sized->recorded, size == sized->bound);
        return;
    }
    bool recorded = hp_has_metadata(sizes->heap) && !sizes->overridden;
    bool measured = sizes->ids_are_addresses && hp_count_exact_arrays(&sizes->vm, cls);
    cls->public.size_source = source_of(cls, recorded, measured);
}

static bool mirrors_need_sizes(const struct hp_sizes *sizes)
{
    /* GraalVM dumps each class object a second time as an instance, and it is counted there. */
    if (sizes->heap->dialect == HP_DIALECT_GRAALVM)
        return false;
    /* Our metadata records their sizes, but an override of HotSpot's layout invalidates those. */
    return !hp_has_metadata(sizes->heap) || (sizes->is_hotspot && sizes->overridden);
}

bool hp_find_sizes(struct hprof_heap *heap)
{
    struct hp_sizes *sizes = create_sizes(heap);
    if (!sizes)
        return false;
    heap->sizes = sizes;
    hp_set_bounds(sizes);
    hp_choose_fit_sample(sizes);
    if (!hp_detect_layout(sizes))
        return false;
    /* Now that the layout is known, distances that are too small for it can be discarded. */
    hp_set_bounds(sizes);
    if (!lay_out_with_overrides(sizes))
        return false;
    heap->vm = sizes->vm;
    HP_FOR_EACH_CLASS (cls, heap)
        store_size(sizes, cls);
    if (mirrors_need_sizes(sizes))
        hp_size_mirrors(sizes);
    return hp_size_chunks(sizes);
}
