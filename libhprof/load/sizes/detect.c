#include "load/sizes/detect.h"

#include "load/sizes/fit.h"
#include "load/sizes/padding_width.h"
#include "load/sizes/placement.h"
#include "load/sizes/recorded.h"
#include "model/class_table.h"

#define MIN_FIT_SAMPLE 20 /* Fewer classes or arrays could fit an unusual layout by chance. */
#define MIN_ALIGNMENT 8
#define MIN_ARRAY_BASE 8
#define MAX_ARRAY_BASE 32
#define ARRAY_LENGTH_SIZE 4

/* The sizes that the headers of objects and arrays, and references, have in one kind of VM. */
struct object_format {
    uint32_t header, reference, array_base;
};

static const struct object_format hotspot_32_bit = {8, 4, 12};
static const struct object_format hotspot_compressed = {12, 4, 16};
static const struct object_format hotspot_uncompressed = {16, 8, 24};
static const struct object_format art = {8, 4, 12};
static const struct object_format dalvik = {8, 4, 16};

/* The formats of HotSpot come first, and then those of GraalVM. */
static const struct object_format formats[] = {
    {12, 4, 16}, {16, 8, 24}, {12, 8, 16}, {16, 4, 24}, {8, 4, 12}, {8, 8, 12},
    {16, 8, 20}, {16, 4, 20}, {8, 8, 16},  {8, 4, 16},  {4, 4, 8},  {4, 4, 12},
};

/* Returns 0 if the class was never initialized, or if the value is not a small number. */
static uint32_t small_static(const struct hprof_heap *heap, const struct hp_class *cls,
                             const char *name)
{
    struct hprof_member member;
    if (!hp_class_static(heap, cls, name, &member))
        return 0;
    if (member.type == HPROF_TYPE_OBJECT || member.value > UINT8_MAX)
        return 0;
    return (uint32_t)member.value;
}

/* Returns whether the statics of Unsafe, which may be null, give a valid object format. */
static bool read_format_from_unsafe(struct hp_sizes *sizes, const struct hp_class *unsafe)
{
    const struct hp_known_names *names = hp_known_names();
    struct hprof_vm_layout vm = sizes->vm;
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++) {
        const char *name = names->array_base_statics[type];
        vm.array_base[type] = name ? small_static(sizes->heap, unsafe, name) : 0;
    }
    uint32_t base = vm.array_base[HPROF_TYPE_BYTE];
    if (base < MIN_ARRAY_BASE || base > MAX_ARRAY_BASE || base % ARRAY_LENGTH_SIZE)
        return false;
    /* The length lies between the header and the elements. Only one format has a gap after it. */
    bool has_gap = base == hotspot_uncompressed.array_base;
    vm.header = has_gap ? hotspot_uncompressed.header : base - ARRAY_LENGTH_SIZE;
    vm.reference = small_static(sizes->heap, unsafe, names->reference_size_static);
    if (!vm.reference || !hp_layout_complete(&vm))
        return false;
    sizes->vm = vm;
    sizes->evidence[HP_FACT_HEADER] = names->header_evidence;
    sizes->evidence[HP_FACT_REFERENCE] = names->reference_evidence;
    sizes->evidence[HP_FACT_BASES] = names->array_base_evidence;
    return true;
}

static void set_format(struct hp_sizes *sizes, struct object_format format)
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

static void set_format_evidence(struct hp_sizes *sizes, const char *evidence)
{
    sizes->evidence[HP_FACT_HEADER] = evidence;
    sizes->evidence[HP_FACT_REFERENCE] = evidence;
    sizes->evidence[HP_FACT_BASES] = evidence;
}

static bool most_are_exact(struct hp_fit fit)
{
    return 2 * fit.exact > fit.compared;
}

static uint64_t count_exact_arrays(const struct hp_sizes *sizes)
{
    const struct hp_class_table *classes = &sizes->heap->classes;
    const struct hp_map *arrays = &classes->of_arrays;
    uint64_t count = 0;
    for (size_t i = 0; arrays->entries && i <= arrays->mask; i++)
        if (arrays->entries[i].value)
            count += hp_count_exact_arrays(&sizes->vm, hp_class_in(arrays, arrays->entries[i].key));
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++)
        if (classes->of_primitives[type])
            count += hp_count_exact_arrays(&sizes->vm, classes->of_primitives[type]);
    return count;
}

/* Returns how many classes and arrays fit the current format, or 0 if they are too few to tell. */
static uint64_t score_format(const struct hp_sizes *sizes)
{
    struct hp_fit fit = hp_fit_layout(sizes);
    uint64_t arrays = count_exact_arrays(sizes);
    if (fit.compared < MIN_FIT_SAMPLE)
        return 0;
    /* Other VMs place fields by their own rules, so only their arrays can confirm a format. */
    bool is_plausible = sizes->is_hotspot ? most_are_exact(fit) : arrays >= MIN_FIT_SAMPLE;
    return is_plausible ? fit.exact + arrays : 0;
}

static void search_formats(struct hp_sizes *sizes, struct object_format fallback)
{
    struct object_format best = fallback;
    uint64_t best_score = 0;
    for (size_t i = 0; i < HP_COUNT(formats); i++) {
        if (formats[i].reference > sizes->heap->file.id_size)
            continue;
        set_format(sizes, formats[i]);
        uint64_t score = score_format(sizes);
        if (score > best_score) {
            best_score = score;
            best = formats[i];
            set_format_evidence(sizes, "distances between objects");
        }
    }
    set_format(sizes, best);
}

/* Before JDK 7, Unsafe has no constants, but other classes keep the offsets that it gave them. */
static void read_format_from_offset(struct hp_sizes *sizes)
{
    const struct hp_known_names *names = hp_known_names();
    const struct hp_class *cls = hp_class_named(sizes->heap, names->one_field_class);
    uint32_t header = small_static(sizes->heap, cls, names->one_field_static);
    const struct object_format old_formats[] = {hotspot_32_bit, hotspot_compressed,
                                                hotspot_uncompressed};
    for (size_t i = 0; i < HP_COUNT(old_formats); i++) {
        if (old_formats[i].header == header) {
            set_format(sizes, old_formats[i]);
            set_format_evidence(sizes, names->one_field_evidence);
        }
    }
}

static void detect_alignment(struct hp_sizes *sizes)
{
    uint64_t bits = sizes->heap->file.id_bits;
    HP_FOR_EACH_CLASS (cls, sizes->heap)
        if (cls->record)
            bits |= cls->public.id;
    uint64_t lowest_bit = bits & -bits;
    if (lowest_bit < MIN_ALIGNMENT || lowest_bit > HP_MAX_ALIGNMENT)
        return;
    sizes->vm.alignment = (uint32_t)lowest_bit;
    sizes->evidence[HP_FACT_ALIGNMENT] = "the low bits of all addresses";
}

struct offset_check {
    const struct hprof_heap *heap;
    const struct hp_class *cls;
    uint64_t matches;
};

static void check_offset(void *context, const struct hp_placed_field *field)
{
    struct offset_check *check = context;
    if (!field->name || field->offset > UINT8_MAX)
        return;
    for (size_t i = 0; i < HP_OFFSET_STATICS; i++) {
        const struct hp_offset_static *kept = &hp_known_names()->offset_statics[i];
        if (strcmp(field->name, kept->field) != 0)
            continue;
        if (small_static(check->heap, check->cls, kept->static_name) == field->offset)
            check->matches++;
    }
}

struct field_rules {
    enum hprof_field_rules vm, archive;
};

/*
 * Some rules move fields without changing any size. They are told apart by the offsets that
 * `offsets_class`, which may be null, keeps of its own fields.
 */
static uint64_t score_rules(struct hp_sizes *sizes, struct field_rules rules,
                            const struct hp_sized_class *offsets_class)
{
    sizes->vm.field_rules = rules.vm;
    sizes->archive.field_rules = rules.archive;
    struct hp_fit fit = hp_fit_layout(sizes);
    uint64_t score = sizes->ids_are_addresses ? fit.exact : 0;
    if (!offsets_class)
        return score;
    struct offset_check check = {.heap = sizes->heap, .cls = offsets_class->cls};
    struct hp_layout_state state;
    hp_try_assumptions(sizes, offsets_class, &offsets_class->assumptions, &state,
                       &(struct hp_field_visitor){check_offset, &check});
    return score + check.matches;
}

/* The rules that are usual for the release are kept unless others fit better. */
static void detect_field_rules(struct hp_sizes *sizes)
{
    static const struct field_rules candidates[] = {
        {HPROF_FIELD_RULES_JDK8, HPROF_FIELD_RULES_JDK8},
        {HPROF_FIELD_RULES_JDK15, HPROF_FIELD_RULES_JDK15},
        {HPROF_FIELD_RULES_JDK25, HPROF_FIELD_RULES_JDK25},
        {HPROF_FIELD_RULES_JDK15_APPEND, HPROF_FIELD_RULES_JDK15_APPEND},
        {HPROF_FIELD_RULES_JDK15_APPEND, HPROF_FIELD_RULES_JDK15},
    };
    const struct hp_class *cls = hp_class_named(sizes->heap, hp_known_names()->offsets_class);
    struct hp_sized_class *offsets_class = hp_sized_class_of(sizes, cls);
    hp_add_to_fit_sample(sizes, offsets_class);

    bool has_append_flag = sizes->release == 17 || sizes->release == 21;
    enum hprof_field_rules usual = sizes->vm.field_rules;
    struct field_rules best = {usual, usual};
    uint64_t best_score = 0, worst_score = UINT64_MAX;
    for (size_t i = 0; i < HP_COUNT(candidates); i++) {
        if (candidates[i].vm == HPROF_FIELD_RULES_JDK15_APPEND && !has_append_flag)
            continue;
        uint64_t score = score_rules(sizes, candidates[i], offsets_class);
        if (score > best_score || (score == best_score && candidates[i].vm == usual)) {
            best_score = score;
            best = candidates[i];
        }
        worst_score = hp_min(worst_score, score);
    }
    sizes->vm.field_rules = best.vm;
    sizes->archive.field_rules = best.archive;
    if (best_score == worst_score)
        return;
    sizes->evidence[HP_FACT_RULES] =
        sizes->ids_are_addresses ? "distances between objects, and offsets in the JDK's statics"
                                 : "offsets in the JDK's statics";
}

static enum hprof_field_rules usual_field_rules(unsigned release)
{
    if (release <= 11)
        return HPROF_FIELD_RULES_JDK8;
    return release <= 21 ? HPROF_FIELD_RULES_JDK15 : HPROF_FIELD_RULES_JDK25;
}

/* If the ids are only counters, or were made up, their distances match hardly any class. */
static bool ids_fit_the_layout(const struct hp_sizes *sizes)
{
    struct hp_fit fit = hp_fit_layout(sizes);
    bool under_a_quarter_overlap = 4 * fit.too_large < fit.compared;
    return most_are_exact(fit) && under_a_quarter_overlap;
}

static void set_pointer_size(struct hp_sizes *sizes)
{
    bool is_32_bit = sizes->heap->file.id_size == 4 && sizes->vm.header <= hotspot_32_bit.header;
    sizes->pointer_size = is_32_bit ? 4 : 8;
}

static void detect_hotspot_format(struct hp_sizes *sizes)
{
    const struct hprof_heap *heap = sizes->heap;
    const struct hp_class *unsafe = hp_class_named(heap, hp_known_names()->unsafe_class);
    if (!unsafe)
        unsafe = hp_class_named(heap, hp_known_names()->old_unsafe_class);
    /* A dump without Unsafe is not from a JVM, so its ids may be aligned for other reasons. */
    if (unsafe && sizes->ids_are_addresses)
        detect_alignment(sizes);
    if (read_format_from_unsafe(sizes, unsafe))
        return;
    search_formats(sizes, heap->file.id_size == 4 ? hotspot_32_bit : hotspot_compressed);
    if (!sizes->ids_are_addresses)
        read_format_from_offset(sizes);
}

static bool detect_hotspot_layout(struct hp_sizes *sizes)
{
    sizes->vm.field_rules = usual_field_rules(sizes->release);
    sizes->evidence[HP_FACT_RULES] = "assumed: usual for the JDK whose classes these are";
    detect_hotspot_format(sizes);
    set_pointer_size(sizes);
    sizes->archive = sizes->vm;
    if (sizes->ids_are_addresses)
        sizes->ids_are_addresses = ids_fit_the_layout(sizes);
    detect_field_rules(sizes);
    if (!sizes->ids_are_addresses)
        return true;
    return hp_detect_padding_width(sizes);
}

static void assume_android_layout(struct hp_sizes *sizes)
{
    bool is_art = hp_known_is_art(sizes->heap);
    sizes->vm.field_rules = HPROF_FIELD_RULES_JDK25;
    set_format(sizes, is_art ? art : dalvik);
    set_format_evidence(sizes, is_art ? "assumed: as ART has it" : "assumed: as Dalvik has it");
}

/* The archive is taken to have the default flags only if that makes more classes exact. */
static void detect_archive_layout(struct hp_sizes *sizes)
{
    sizes->archive = sizes->vm;
    uint64_t exact_without_archive = hp_fit_layout(sizes).exact;
    sizes->archive.contended_padding = HP_DEFAULT_PADDING;
    if (sizes->archive.field_rules == HPROF_FIELD_RULES_JDK15_APPEND)
        sizes->archive.field_rules = HPROF_FIELD_RULES_JDK15;
    if (hp_fit_layout(sizes).exact <= exact_without_archive)
        sizes->archive = sizes->vm;
}

bool hp_detect_layout(struct hp_sizes *sizes)
{
    const struct hprof_heap *heap = sizes->heap;
    if (hp_recorded_layout(heap, &sizes->vm)) {
        set_pointer_size(sizes);
        for (enum hp_fact fact = 0; fact < HP_FACT_COUNT; fact++)
            sizes->evidence[fact] = hp_recorded_evidence(heap, fact);
        detect_archive_layout(sizes);
        return true;
    }
    for (enum hp_fact fact = 0; fact < HP_FACT_COUNT; fact++)
        sizes->evidence[fact] = "assumed: the VM's default";
    sizes->vm = (struct hprof_vm_layout){.size = sizeof sizes->vm};
    hp_layout_complete(&sizes->vm);
    if (sizes->is_hotspot)
        return detect_hotspot_layout(sizes);
    if (heap->dialect == HP_DIALECT_ANDROID)
        assume_android_layout(sizes);
    else
        search_formats(sizes, (struct object_format){
                                  .header = 8, .reference = heap->file.id_size, .array_base = 16});
    return true;
}
