/* Works out the VM's layout from what a dump gives away: statics of the JDK, and addresses. */
#include "base/saturated.h"
#include "load/sizes/shape.h"
#include "model/class_table.h"

#define ASSUMED "assumed: the VM's default"
#define BY_DISTANCES "distances between objects"
#define LEAST_JURY 20 /* fewer classes may fit an unusual layout by chance */
#define WIDEST_ALIGNMENT 256

static bool has_field(const struct hp_class *cls, const char *name)
{
    return cls && hp_class_slot(cls, NULL, name).type;
}

/* Only tells which rows of known.c to try first. A dump with none of these gets the usual rules. */
static unsigned release_of(const struct hprof_heap *heap)
{
    const struct hp_class *mirror = heap->classes.mirror;
    const struct hp_class *thread = hp_class_named(heap, "java.lang.Thread");
    return has_field(mirror, "signers")                 ? 25
           : has_field(thread, "holder")                ? 21
           : has_field(mirror, "classData")             ? 17
           : has_field(mirror, "module")                ? 11
           : has_field(thread, "threadLocalRandomSeed") ? 8
           : has_field(mirror, "classValueMap")         ? 7
           : has_field(mirror, "cachedConstructor")     ? 6
                                                        : 17;
}

void hp_recognize_jdk(struct hp_sizes *sizes)
{
    /* In every JDK, `value` is the first field in the source of String. */
    const struct hp_class *string = hp_class_named(sizes->heap, "java.lang.String");
    sizes->reversed = string && string->field_count > 1 &&
                      !strcmp(string->fields[string->field_count - 1].public.name, "value");
    sizes->release = release_of(sizes->heap);
}

/* 0 where the class was never initialized, or the value is no small number. */
static uint32_t small_static(const struct hprof_heap *heap, const struct hp_class *cls,
                             const char *name)
{
    struct hprof_member member;
    bool usable = hp_class_static(heap, cls, name, &member) && member.type != HPROF_TYPE_OBJECT &&
                  member.value <= UINT8_MAX;
    return usable ? (uint32_t)member.value : 0;
}

static bool read_unsafe(struct hp_sizes *sizes, const struct hp_class *unsafe)
{
    static const char *const bases[HPROF_TYPE_LIMIT] = {
        [HPROF_TYPE_OBJECT] = "ARRAY_OBJECT_BASE_OFFSET",
        [HPROF_TYPE_BOOLEAN] = "ARRAY_BOOLEAN_BASE_OFFSET",
        [HPROF_TYPE_CHAR] = "ARRAY_CHAR_BASE_OFFSET",
        [HPROF_TYPE_FLOAT] = "ARRAY_FLOAT_BASE_OFFSET",
        [HPROF_TYPE_DOUBLE] = "ARRAY_DOUBLE_BASE_OFFSET",
        [HPROF_TYPE_BYTE] = "ARRAY_BYTE_BASE_OFFSET",
        [HPROF_TYPE_SHORT] = "ARRAY_SHORT_BASE_OFFSET",
        [HPROF_TYPE_INT] = "ARRAY_INT_BASE_OFFSET",
        [HPROF_TYPE_LONG] = "ARRAY_LONG_BASE_OFFSET",
    };
    struct hprof_vm_layout vm = sizes->vm;
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++)
        vm.array_base[type] = bases[type] ? small_static(sizes->heap, unsafe, bases[type]) : 0;
    uint32_t base = vm.array_base[HPROF_TYPE_BYTE];
    /* The length lies between the header and the elements, once with four bytes to spare. */
    vm.header = base == 24 ? 16 : base - 4;
    vm.reference = small_static(sizes->heap, unsafe, "ARRAY_OBJECT_INDEX_SCALE");
    if (base < 8 || base > 32 || base % 4 || !vm.reference || !hp_layout_complete(&vm))
        return false;
    sizes->vm = vm;
    sizes->evidence[HP_FACT_HEADER] = "Unsafe.ARRAY_BYTE_BASE_OFFSET";
    sizes->evidence[HP_FACT_REFERENCE] = "Unsafe.ARRAY_OBJECT_INDEX_SCALE";
    sizes->evidence[HP_FACT_BASES] = "Unsafe.ARRAY_*_BASE_OFFSET";
    return true;
}

struct format {
    uint32_t header, reference, array_base;
};

static void adopt_format(struct hp_sizes *sizes, struct format format)
{
    struct hprof_vm_layout *vm = &sizes->vm;
    vm->header = format.header;
    vm->reference = format.reference;
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++) {
        unsigned width = hp_type_width(type, vm->reference);
        vm->array_base[type] = width ? (uint32_t)hp_align(format.array_base, width) : 0;
    }
    sizes->archive = *vm;
}

static void rest_format_on(struct hp_sizes *sizes, const char *evidence)
{
    sizes->evidence[HP_FACT_HEADER] = sizes->evidence[HP_FACT_REFERENCE] = evidence;
    sizes->evidence[HP_FACT_BASES] = evidence;
}

static uint64_t fitting_arrays(const struct hp_sizes *sizes)
{
    const struct hprof_heap *heap = sizes->heap;
    uint64_t count = 0;
    HP_FOR_EACH_CLASS (cls, heap)
        for (uint32_t i = 0; cls->public.element_type && i < cls->sample_count; i++)
            count +=
                cls->samples[i].distance ==
                hp_layout_array_size(&sizes->vm, cls->public.element_type, cls->samples[i].length);
    return count;
}

/* Those of HotSpot, then those of GraalVM. */
static const struct format formats[] = {
    {12, 4, 16}, {16, 8, 24}, {12, 8, 16}, {16, 4, 24}, {8, 4, 12}, {8, 8, 12},
    {16, 8, 20}, {16, 4, 20}, {8, 8, 16},  {8, 4, 16},  {4, 4, 8},  {4, 4, 12},
};

static void search_formats(struct hp_sizes *sizes, struct format usual)
{
    struct format best = usual;
    uint64_t most = 0;
    for (size_t i = 0; i < HP_COUNT(formats); i++) {
        if (formats[i].reference > sizes->heap->file.id_size)
            continue;
        adopt_format(sizes, formats[i]);
        struct hp_fit fit = hp_fit_layout(sizes);
        uint64_t arrays = fitting_arrays(sizes);
        bool plausible = sizes->hotspot ? 2 * fit.exact > fit.compared : arrays >= LEAST_JURY;
        if (plausible && fit.compared >= LEAST_JURY && fit.exact + arrays > most) {
            most = fit.exact + arrays;
            best = formats[i];
            rest_format_on(sizes, BY_DISTANCES);
        }
    }
    adopt_format(sizes, best);
}

/* Before JDK 7 Unsafe has no constants, but other classes keep what it told them. */
static void read_kept_offsets(struct hp_sizes *sizes)
{
    const struct hprof_heap *heap = sizes->heap;
    uint32_t header = small_static(
        heap, hp_class_named(heap, "java.util.concurrent.atomic.AtomicInteger"), "valueOffset");
    if (header != 8 && header != 12 && header != 16)
        return;
    adopt_format(sizes,
                 (struct format){header, header == 16 ? 8 : 4, header == 16 ? 24 : header + 4});
    rest_format_on(sizes, "AtomicInteger.valueOffset");
}

static void find_alignment(struct hp_sizes *sizes)
{
    const struct hprof_heap *heap = sizes->heap;
    uint64_t bits = heap->file.id_bits;
    for (uint32_t i = 0; sizes->hotspot && i < heap->classes.count; i++)
        bits |= heap->classes.items[i].record ? heap->classes.items[i].public.id : 0;
    uint64_t alignment = bits & -bits;
    if (alignment < 8 || alignment > WIDEST_ALIGNMENT)
        return;
    sizes->vm.alignment = (uint32_t)alignment;
    sizes->evidence[HP_FACT_ALIGNMENT] = "the low bits of all addresses";
}

struct probe {
    const struct hprof_heap *heap;
    const struct hp_class *cls;
    uint64_t matches;
};

static void match_offset(void *context, const struct hp_placed_field *field)
{
    static const char *const kept[][2] = {{"sizeCtl", "SIZECTL"}, {"baseCount", "BASECOUNT"}};
    struct probe *probe = context;
    for (size_t i = 0; field->offset <= UINT8_MAX && field->name && i < HP_COUNT(kept); i++)
        if (!strcmp(field->name, kept[i][0]))
            probe->matches += small_static(probe->heap, probe->cls, kept[i][1]) == field->offset;
}

/* Rules that only move fields show in the offsets that ConcurrentHashMap keeps of its own. */
static uint64_t try_rules(struct hp_sizes *sizes, enum hprof_field_rules rules,
                          enum hprof_field_rules archived, const struct hp_shape *map)
{
    sizes->vm.field_rules = rules;
    sizes->archive.field_rules = archived;
    uint64_t exact = hp_fit_layout(sizes).exact;
    struct probe probe = {sizes->heap, map ? map->cls : NULL, 0};
    struct hp_layout_state state;
    if (map)
        hp_shape_try(sizes, map, &map->recipe, &state, match_offset, &probe);
    return (sizes->addresses ? exact : 0) + probe.matches;
}

static void find_rules(struct hp_sizes *sizes)
{
    /* The running VM's, and the archive's. */
    static const enum hprof_field_rules candidates[][2] = {
        {HPROF_FIELD_RULES_JDK8, HPROF_FIELD_RULES_JDK8},
        {HPROF_FIELD_RULES_JDK15, HPROF_FIELD_RULES_JDK15},
        {HPROF_FIELD_RULES_JDK25, HPROF_FIELD_RULES_JDK25},
        {HPROF_FIELD_RULES_JDK15_APPEND, HPROF_FIELD_RULES_JDK15_APPEND},
        {HPROF_FIELD_RULES_JDK15_APPEND, HPROF_FIELD_RULES_JDK15},
    };
    struct hp_shape *map =
        hp_shape_of(sizes, hp_class_named(sizes->heap, "java.util.concurrent.ConcurrentHashMap"));
    for (struct hp_shape *shape = map; shape; shape = shape->super)
        shape->juror = true;
    bool may_append = sizes->release == 17 || sizes->release == 21;
    uint64_t scores[HP_COUNT(candidates)] = {0}, least = UINT64_MAX;
    size_t best = 0, count = may_append ? HP_COUNT(candidates) : 3;
    while (candidates[best][0] != sizes->vm.field_rules)
        best++;
    for (size_t i = 0; i < count; i++)
        scores[i] = try_rules(sizes, candidates[i][0], candidates[i][1], map);
    for (size_t i = 0; i < count; i++) {
        best = scores[i] > scores[best] ? i : best;
        least = hp_min(least, scores[i]);
    }
    sizes->vm.field_rules = candidates[best][0];
    sizes->archive.field_rules = candidates[best][1];
    if (scores[best] > least)
        sizes->evidence[HP_FACT_RULES] =
            sizes->addresses ? "distances between objects, and offsets in the JDK's statics"
                             : "offsets in the JDK's statics";
}

/* Ids that merely count up, or were made up, meet the size of hardly any class. */
static bool ids_are_addresses(struct hp_sizes *sizes)
{
    struct hp_fit fit = hp_fit_layout(sizes);
    return 2 * fit.exact > fit.compared && 4 * fit.too_large < fit.compared;
}

static bool find_hotspot_layout(struct hp_sizes *sizes)
{
    const struct hprof_heap *heap = sizes->heap;
    const struct hp_class *unsafe = hp_class_named(heap, "jdk.internal.misc.Unsafe");
    unsafe = unsafe ? unsafe : hp_class_named(heap, "sun.misc.Unsafe");
    struct format usual = heap->file.id_size == 4 ? (struct format){8, 4, 12} : formats[0];
    sizes->vm.field_rules = sizes->release <= 11   ? HPROF_FIELD_RULES_JDK8
                            : sizes->release <= 21 ? HPROF_FIELD_RULES_JDK15
                                                   : HPROF_FIELD_RULES_JDK25;
    sizes->evidence[HP_FACT_RULES] = "assumed: usual for the JDK whose classes these are";
    /* The ids of a dump that is not of a JVM may be round for other reasons. */
    if (unsafe && sizes->addresses)
        find_alignment(sizes);
    if (!read_unsafe(sizes, unsafe)) {
        search_formats(sizes, usual);
        if (!sizes->addresses)
            read_kept_offsets(sizes);
    }
    sizes->word = heap->file.id_size == 4 && sizes->vm.header <= 8 ? 4 : 8;
    sizes->archive = sizes->vm;
    sizes->addresses = sizes->addresses && ids_are_addresses(sizes);
    find_rules(sizes);
    return !sizes->addresses || hp_fit_padding(sizes);
}

bool hp_find_layout(struct hp_sizes *sizes)
{
    const struct hprof_heap *heap = sizes->heap;
    for (enum hp_fact fact = 0; fact < HP_FACT_COUNT; fact++)
        sizes->evidence[fact] = ASSUMED;
    sizes->vm = (struct hprof_vm_layout){.size = sizeof sizes->vm};
    hp_layout_complete(&sizes->vm);
    if (sizes->hotspot)
        return find_hotspot_layout(sizes);
    if (heap->dialect == HP_DIALECT_ANDROID) {
        /* ART declares the header as fields of Object; Dalvik begins all arrays on 8 bytes. */
        bool is_art = has_field(hp_class_named(heap, "java.lang.Object"), "shadow$_klass_");
        sizes->vm.field_rules = HPROF_FIELD_RULES_JDK25;
        adopt_format(sizes, (struct format){8, 4, is_art ? 12 : 16});
        rest_format_on(sizes, is_art ? "assumed: as ART has it" : "assumed: as Dalvik has it");
    } else {
        search_formats(sizes, (struct format){8, heap->file.id_size, 16});
    }
    return true;
}

void hp_find_archive(struct hp_sizes *sizes)
{
    struct hprof_vm_layout usual = sizes->vm;
    usual.contended_padding = HP_USUAL_PADDING;
    if (usual.field_rules == HPROF_FIELD_RULES_JDK15_APPEND)
        usual.field_rules = HPROF_FIELD_RULES_JDK15;
    sizes->archive = sizes->vm;
    uint64_t without = hp_fit_layout(sizes).exact;
    sizes->archive = usual;
    if (hp_fit_layout(sizes).exact <= without)
        sizes->archive = sizes->vm;
}
