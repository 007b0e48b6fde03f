/* Gives every class its size: the steps that shape.h describes, in order. */
#include "load/sizes/recorded.h"
#include "load/sizes/shape.h"
#include "load/stages.h"
#include "model/metadata.h"

#define MOST_JURORS 256 /* with instances; their ancestors and known classes come on top */

static void add_shape(struct hp_sizes *sizes, struct hp_class *cls)
{
    struct hp_shape *shape = sizes->by_class[cls->index] = &sizes->shapes[sizes->count++];
    const struct hp_shape *super = shape->super = hp_shape_of(sizes, cls->super);
    shape->cls = cls;
    shape->rows =
        sizes->hotspot && !cls->public.loader_id ? hp_known_first(cls->public.name) : NULL;
    shape->may_be_contended = hp_may_be_contended(cls->public.name);
    shape->field_bytes = super ? super->field_bytes : 0;
    shape->references = super ? super->references : 0;
    for (uint32_t i = 0; i < cls->field_count; i++) {
        shape->field_bytes += hp_type_width(cls->fields[i].public.type, 0);
        shape->references += cls->fields[i].public.type == HPROF_TYPE_OBJECT;
    }
}

static bool add_shapes(struct hp_sizes *sizes)
{
    struct hprof_heap *heap = sizes->heap;
    sizes->shapes = hp_heap_alloc(heap, heap->classes.count * sizeof *sizes->shapes);
    sizes->by_class = hp_heap_alloc(heap, heap->classes.count * sizeof(struct hp_shape *));
    if (!sizes->shapes || !sizes->by_class)
        return false;
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        struct hp_class *chain[HP_MAX_DEPTH];
        size_t count = 0;
        for (struct hp_class *cls = &heap->classes.items[i];
             cls && !cls->public.element_type && !hp_shape_of(sizes, cls); cls = cls->super)
            chain[count++] = cls;
        while (count)
            add_shape(sizes, chain[--count]);
    }
    return true;
}

/* HPROF_ABSENT where the producer wrote none. ART and GraalVM write 0 where sizes vary. */
static uint64_t recorded_size(const struct hprof_heap *heap, const struct hp_class *cls,
                              bool classic)
{
    if (hp_has_metadata(heap))
        return hp_recorded_size(cls, classic);
    return !heap->sizes->hotspot && cls->dumped_size ? cls->dumped_size : HPROF_ABSENT;
}

/* A distance that leaves no room for the fields comes of a damaged id. */
static void measure(const struct hp_sizes *sizes, struct hp_shape *shape)
{
    const struct hp_class *cls = shape->cls;
    uint64_t least =
        sizes->vm.header + shape->field_bytes + shape->references * sizes->vm.reference;
    shape->bound = shape->witnesses = 0;
    if (!sizes->addresses || hp_is_chunk(cls))
        return;
    for (uint32_t i = 0; i < cls->sample_count; i++) {
        uint64_t distance = cls->samples[i].distance;
        if (!distance || distance < least || distance > INT32_MAX)
            continue;
        if (!shape->bound || distance < shape->bound) {
            shape->bound = distance;
            shape->witnesses = 0;
        }
        shape->witnesses += distance == shape->bound;
    }
}

static void set_bounds(struct hp_sizes *sizes)
{
    bool classic = hp_has_classic_sizes(sizes->heap);
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        uint64_t size = recorded_size(sizes->heap, shape->cls, classic);
        shape->recorded = size != HPROF_ABSENT;
        if (shape->recorded)
            shape->bound = size;
        else
            measure(sizes, shape);
    }
}

/* Spread over all classes, since those of the JDK come first and may be from its archive. */
static void pick_jurors(struct hp_sizes *sizes)
{
    size_t bounded = 0, seen = 0;
    for (size_t i = 0; i < sizes->count; i++)
        bounded += !!sizes->shapes[i].bound;
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        shape->kin_known = shape->rows || (shape->super && shape->super->kin_known);
        if (shape->bound && (seen++ % (bounded / MOST_JURORS + 1) == 0 || shape->kin_known))
            for (struct hp_shape *above = shape; above && !above->juror; above = above->super)
                above->juror = true;
    }
}

/* A rewritten dump says what its original's layout rested on, so that a guess stays one. */
static void read_evidence(struct hp_sizes *sizes)
{
    static const char *const keys[HP_FACT_COUNT] = {"header",  "reference",   "alignment",
                                                    "padding", "field_rules", "array_base"};
    const struct hp_metadata_record *note = hp_metadata_next(sizes->heap, NULL, "evidence");
    for (enum hp_fact fact = 0; fact < HP_FACT_COUNT; fact++) {
        const char *text = hp_metadata_text(note, keys[fact]);
        sizes->evidence[fact] = text ? text : "recorded by the writer";
    }
}

static bool find_layout(struct hp_sizes *sizes)
{
    struct hprof_vm_layout recorded;
    set_bounds(sizes);
    pick_jurors(sizes);
    if (hp_recorded_layout(sizes->heap, &recorded)) {
        sizes->vm = recorded;
        sizes->word = sizes->heap->file.id_size == 4 && recorded.header <= 8 ? 4 : 8;
        read_evidence(sizes);
        hp_find_archive(sizes);
    } else if (!hp_find_layout(sizes)) {
        return hp_no_memory(sizes->heap);
    }
    set_bounds(sizes);
    return true;
}

/* `vm` is sizes->vm with the overrides. */
static void adopt_overrides(struct hp_sizes *sizes, const struct hprof_vm_layout *vm)
{
    const struct hprof_vm_layout *given = sizes->heap->options.layout;
    uint32_t any_base = 0;
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++)
        any_base |= given->array_base[type];
    const bool is_given[HP_FACT_COUNT] = {given->header,      given->reference,
                                          given->alignment,   given->contended_padding,
                                          given->field_rules, any_base};
    for (enum hp_fact fact = 0; fact < HP_FACT_COUNT; fact++)
        if (is_given[fact])
            sizes->evidence[fact] = "given as an option";
    if (vm->header != sizes->vm.header && !any_base)
        sizes->evidence[HP_FACT_BASES] = "follows from the given header";
    sizes->padding_assumed &= !given->contended_padding;
    sizes->archive = hp_archive_beside(sizes, vm);
    sizes->vm = *vm;
}

static bool same_layout(const struct hprof_vm_layout *a, const struct hprof_vm_layout *b)
{
    return a->header == b->header && a->reference == b->reference && a->alignment == b->alignment &&
           a->contended_padding == b->contended_padding && a->field_rules == b->field_rules &&
           !memcmp(a->array_base, b->array_base, sizeof a->array_base);
}

static bool fits_worse(struct hp_sizes *sizes, const struct hprof_vm_layout *vm)
{
    if (same_layout(vm, &sizes->vm))
        return false;
    struct hp_sizes trial = *sizes;
    adopt_overrides(&trial, vm);
    return hp_fit_layout(&trial).exact < hp_fit_layout(sizes).exact;
}

static bool settle(struct hp_sizes *sizes)
{
    for (size_t i = 0; i < sizes->count; i++)
        hp_shape_predict(sizes, &sizes->shapes[i]);
    return !sizes->hotspot || hp_settle_shapes(sizes) || hp_no_memory(sizes->heap);
}

/*
 * An override holds even against the addresses. Then each class's recipe is found in the layout
 * that they do fit, and laid out again in the one that was asked for.
 */
static bool settle_with_overrides(struct hp_sizes *sizes)
{
    struct hprof_heap *heap = sizes->heap;
    struct hprof_vm_layout vm = sizes->vm;
    if (!hp_change_layout(&vm, heap->options.layout))
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_INSANE_LAYOUT);
    sizes->overridden = !same_layout(&vm, &sizes->vm);
    if (!sizes->hotspot || !fits_worse(sizes, &vm)) {
        adopt_overrides(sizes, &vm);
        return settle(sizes);
    }
    if (!settle(sizes))
        return false;
    vm = sizes->vm;
    hp_change_layout(&vm, heap->options.layout);
    adopt_overrides(sizes, &vm);
    sizes->addresses = false;
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        shape->bound = shape->recorded = false;
        hp_shape_adopt(sizes, shape, &shape->recipe);
    }
    return true;
}

static void publish(const struct hp_sizes *sizes, struct hp_class *cls)
{
    const struct hp_shape *shape = hp_shape_of(sizes, cls);
    bool recorded, measured;
    if (shape) {
        recorded = shape->recorded;
        cls->public.instance_size = recorded ? shape->bound : hp_shape_size(sizes, shape);
        measured = shape->bound == cls->public.instance_size;
    } else {
        recorded = hp_has_metadata(sizes->heap) && !sizes->overridden;
        measured = sizes->addresses && hp_arrays_fit(&sizes->vm, cls);
    }
    cls->public.size_source = recorded   ? hp_recorded_source(cls)
                              : measured ? HPROF_SIZE_MEASURED
                                         : HPROF_SIZE_MODELLED;
    cls->mirror_size = hp_recorded_mirror_size(cls);
}

bool hp_find_sizes(struct hprof_heap *heap)
{
    struct hp_sizes *sizes = heap->sizes = hp_heap_alloc(heap, sizeof *sizes);
    if (!sizes)
        return false;
    enum hp_dialect dialect = heap->dialect;
    sizes->heap = heap;
    sizes->word = heap->file.id_size;
    sizes->addresses = dialect == HP_DIALECT_HOTSPOT || dialect == HP_DIALECT_SERVICEABILITY ||
                       dialect == HP_DIALECT_GRAALVM;
    sizes->hotspot = dialect == HP_DIALECT_HOTSPOT || dialect == HP_DIALECT_SERVICEABILITY ||
                     dialect == HP_DIALECT_AGENT;
    if (!add_shapes(sizes))
        return false;
    hp_recognize_jdk(sizes);
    if (!find_layout(sizes))
        return false;
    if (!settle_with_overrides(sizes))
        return false;
    heap->vm = sizes->vm;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        publish(sizes, &heap->classes.items[i]);
    /* GraalVM dumps each class object a second time, as an instance, and it counts there. */
    bool has_mirrors = hp_has_metadata(heap) && !(sizes->hotspot && sizes->overridden);
    if (!has_mirrors && dialect != HP_DIALECT_GRAALVM)
        hp_size_mirrors(sizes);
    return hp_size_chunks(sizes);
}
