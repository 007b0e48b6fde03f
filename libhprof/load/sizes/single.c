/* A class object holds its class's statics, and a stack chunk the frames of a virtual thread. */
#include "base/saturated.h"
#include "load/sizes/shape.h"
#include "model/class_table.h"
#include "model/names.h"

#define WORD 8 /* only 64-bit VMs have stack chunks */

/* Dumpers list some references of the VM's own among the statics. */
static bool is_synthetic(const struct hprof_heap *heap, const struct hprof_member *member)
{
    if (heap->dialect == HP_DIALECT_ANDROID)
        return hp_name_begins(heap, member->name_id, "$class") ||
               hp_name_begins(heap, member->name_id, "$staticOverhead");
    return member->type == HPROF_TYPE_OBJECT && hp_name_begins(heap, member->name_id, "<");
}

/* References come first, then primitives from large to small. JDK 17 and 21 fill the gap between.
 */
struct hp_statics hp_lay_out_statics(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                                     const struct hp_class *cls)
{
    struct hp_statics statics = {0};
    struct hprof_record record;
    bool has_wide = false;
    /* Before JDK 7 statics lie in the VM's own structure for the class. */
    if (sizes->hotspot && sizes->release <= 6)
        return statics;
    hp_class_record(sizes->heap, cls, &record);
    for (struct hprof_member member; hprof_members_next(&record.as.class_dump.statics, &member);) {
        unsigned width = hp_type_width(member.type, vm->reference);
        if (is_synthetic(sizes->heap, &member))
            continue;
        *(member.type == HPROF_TYPE_OBJECT ? &statics.references : &statics.primitives) += width;
        has_wide |= width == 8;
    }
    bool leaves_gap =
        has_wide && (vm->field_rules == HPROF_FIELD_RULES_JDK8 || sizes->release >= 25);
    statics.size = hp_align(hp_align(statics.references, leaves_gap ? 8 : 1) + statics.primitives,
                            vm->alignment);
    return statics;
}

/*
 * The model's size, unless the next object begins sooner, or too soon after it for a hole.
 * Clears `*measured` unless the result is that distance.
 */
static uint64_t corrected(const struct hp_sizes *sizes, uint64_t id, uint64_t size, uint64_t least,
                          bool *measured)
{
    uint64_t distance = sizes->addresses ? hp_ids_distance(&sizes->heap->ids, id) : 0;
    bool close = distance >= least && distance < size + hp_least_object(&sizes->vm) &&
                 !(distance > size && hp_ends_region(id, distance));
    *measured &= close;
    return close && distance ? distance : size;
}

static void tell_source(struct hp_class *cls, bool measured)
{
    cls->public.size_source = measured ? HPROF_SIZE_MEASURED : HPROF_SIZE_MODELLED;
}

void hp_size_mirrors(struct hp_sizes *sizes)
{
    struct hprof_heap *heap = sizes->heap;
    struct hp_class *mirror = heap->classes.mirror;
    uint64_t base = mirror->public.instance_size;
    bool measured =
        sizes->addresses && (!mirror->objects || mirror->public.size_source == HPROF_SIZE_MEASURED);
    HP_FOR_EACH_CLASS (cls, heap)
        if (cls->record)
            cls->mirror_size =
                corrected(sizes, cls->public.id,
                          base + hp_lay_out_statics(sizes, &sizes->vm, cls).size, base, &measured);
    tell_source(mirror, measured);
}

bool hp_is_chunk(const struct hp_class *cls)
{
    return !strcmp(cls->public.name, "jdk.internal.vm.StackChunk");
}

/* Behind the frames lies a bitmap with a bit for each place that a reference could have. */
static uint64_t frames_of(const struct hprof_heap *heap, const struct hprof_vm_layout *vm,
                          const struct hp_object *chunk, struct hp_slot size_field)
{
    uint64_t words;
    if (!hp_object_read(heap, chunk, size_field, &words) || words > INT32_MAX)
        return 0;
    uint64_t bits = words * (WORD / vm->reference);
    return hp_align(words * WORD + hp_align(bits, 64) / 8, vm->alignment);
}

static struct hp_class *chunk_class(const struct hp_sizes *sizes)
{
    struct hp_class *cls = hp_class_named(sizes->heap, "jdk.internal.vm.StackChunk");
    return sizes->hotspot && hp_shape_of(sizes, cls) && cls->objects &&
                   !(cls->extras >> HP_EXTRA_SIZE & 1)
               ? cls
               : NULL;
}

/* Steps `*next` through the listed chunks. */
static bool next_chunk(const struct hprof_heap *heap, const struct hp_class *cls, uint64_t *next,
                       struct hp_object *chunk)
{
    while (*next < heap->file.chunk_records.count)
        if (hp_object_at(heap, heap->file.chunk_records.items[(*next)++], chunk) &&
            chunk->cls == cls)
            return true;
    return false;
}

uint64_t hp_all_frames(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                       const struct hp_class *cls)
{
    struct hp_slot size_field = hp_class_slot(cls, NULL, "size");
    struct hp_object chunk;
    uint64_t bytes = 0;
    for (uint64_t next = 0; next_chunk(sizes->heap, cls, &next, &chunk);)
        bytes += frames_of(sizes->heap, vm, &chunk, size_field);
    return bytes;
}

bool hp_size_chunks(struct hp_sizes *sizes)
{
    struct hprof_heap *heap = sizes->heap;
    struct hp_class *cls = chunk_class(sizes);
    if (!cls)
        return true;
    struct hp_slot size_field = hp_class_slot(cls, NULL, "size");
    struct hp_object chunk;
    uint64_t base = cls->public.instance_size, unlisted = cls->objects;
    bool measured = true;
    cls->sized_singly = true;
    cls->own_bytes = 0;
    for (uint64_t next = 0; next_chunk(heap, cls, &next, &chunk); unlisted--) {
        uint64_t size = base + frames_of(heap, &sizes->vm, &chunk, size_field);
        size = corrected(sizes, chunk.id, size, base, &measured);
        if (size && !hp_map_get(&heap->classes.object_sizes, chunk.id) &&
            !hp_map_put(&heap->classes.object_sizes, chunk.id, size))
            return hp_no_memory(heap);
        cls->own_bytes = hp_saturated_sum(cls->own_bytes, hp_object_size(heap, &chunk));
    }
    cls->own_bytes = hp_saturated_sum(cls->own_bytes, unlisted * base);
    tell_source(cls, measured);
    return true;
}
