/* Recognizes who wrote a dump by the habits of each producer, and warns of what each leaves out. */
#include "load/sizes/known.h"
#include "load/stages.h"
#include "model/class_table.h"
#include "model/defects.h"
#include "model/metadata.h"
#include "model/roots.h"
#include "model/vm_names.h"

/* No JVM starts with fewer classes than this. */
#define MIN_JVM_CLASSES 200
#define DALVIK_RUNTIME_CLASS "dalvik.system.VMRuntime"

static const char *const names[] = {
    [HP_DIALECT_HOTSPOT] = "HotSpot",   [HP_DIALECT_SERVICEABILITY] = "serviceability agent",
    [HP_DIALECT_AGENT] = "hprof agent", [HP_DIALECT_ANDROID] = "Android",
    [HP_DIALECT_GRAALVM] = "GraalVM",
};

static bool has_root(const struct hp_scan_totals *totals, enum hprof_root_kind kind)
{
    return hp_bit(totals->root_kinds, kind);
}

static bool has_tag(const struct hprof_heap *heap, enum hp_tag tag)
{
    return heap->file.tags >> tag & 1;
}

/* HotSpot itself writes a HEAP_DUMP only as version 1.0.1, and always roots classes. */
static bool is_serviceability(const struct hprof_heap *heap, const struct hp_scan_totals *totals)
{
    if (!hp_class_named(heap, HP_THREAD_CLASS) || !heap->classes.mirror->record)
        return false;
    if (!has_root(totals, HPROF_ROOT_THREAD_OBJECT) || has_root(totals, HPROF_ROOT_STICKY_CLASS) ||
        has_root(totals, HPROF_ROOT_JAVA_FRAME))
        return false;
    if (has_tag(heap, HP_TAG_HEAP_DUMP) &&
        !strcmp(heap->file.reader->info.version, "JAVA PROFILE 1.0.2"))
        return true;
    return heap->classes.count >= MIN_JVM_CLASSES && !heap->summary.damaged;
}

/* hprof-conv gives a dump HotSpot's version and kinds of root, and leaves its classes alone. */
static bool is_converted_android(const struct hprof_heap *heap)
{
    const struct hp_class *runtime = hp_class_named(heap, DALVIK_RUNTIME_CLASS);
    return heap->file.id_size == 4 &&
           (hp_known_is_art(heap) || (runtime && !runtime->public.loader_id));
}

static enum hp_dialect infer_dialect(const struct hprof_heap *heap,
                                     const struct hp_scan_totals *totals)
{
    if (hp_has_android_version(&heap->file) || is_converted_android(heap))
        return HP_DIALECT_ANDROID;
    if (has_tag(heap, HP_TAG_CONTROL_SETTINGS))
        return HP_DIALECT_AGENT;
    /* GraalVM dumps each class at its address plus 1, and its class object as an instance. */
    uint64_t mirror_id = heap->classes.mirror->public.id;
    if (mirror_id % 8 == 1 && totals->id_bits % 8 == 0 && heap->classes.mirror->objects)
        return HP_DIALECT_GRAALVM;
    return is_serviceability(heap, totals) ? HP_DIALECT_SERVICEABILITY : HP_DIALECT_HOTSPOT;
}

static bool is_sampled(const struct hp_class *cls, uint64_t id)
{
    for (uint32_t i = 0; i < cls->sample_count; i++)
        if (cls->samples[i].id == id)
            return true;
    return false;
}

/*
 * Whether the JVM wrote roots for virtual threads. It did if a sampled one is a root, or if there
 * are more thread roots than platform threads.
 */
static bool roots_virtual_threads(const struct hprof_heap *heap, const struct hp_class *virtual)
{
    uint64_t others = 0, rooted = 0;
    HP_FOR_EACH_CLASS (cls, heap)
        if (cls != virtual && cls->objects && hp_class_ancestor(cls, HP_THREAD_CLASS))
            others += cls->objects;
    for (uint64_t i = 0; i < heap->file.root_records.count; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        if (root.kind == HPROF_ROOT_THREAD_OBJECT && root.id &&
            (++rooted > others || is_sampled(virtual, root.id)))
            return true;
    }
    return false;
}

static bool warn_of_missing_roots(struct hprof_heap *heap)
{
    if (heap->dialect == HP_DIALECT_SERVICEABILITY)
        return hp_add_defect(
            heap, HPROF_ABSENT, HPROF_SEVERITY_WARNING,
            "jhsdb jmap and jmap -F write no roots for classes or local variables, "
            "so these are inferred, and some live objects may look unreachable");
    const struct hp_class *virtual = hp_class_named(heap, HP_VIRTUAL_THREAD_CLASS);
    if (!virtual || !virtual->objects || !heap->file.chunk_records.count)
        return true;
    if (heap->summary.damaged || roots_virtual_threads(heap, virtual))
        return true;
    return hp_add_defect(heap, HPROF_ABSENT, HPROF_SEVERITY_WARNING,
                         "reachability is incomplete: JDK 21 does not dump the stacks of parked "
                         "virtual threads, so objects that only they hold look unreachable");
}

/* Nothing in the file shows which arrays were longer, so the warning is for all of them. */
static bool warn_of_short_arrays(struct hprof_heap *heap, const struct hp_scan_totals *totals)
{
    if (heap->dialect != HP_DIALECT_AGENT || !totals->object_arrays)
        return true;
    return hp_add_defect(heap, HPROF_ABSENT, HPROF_SEVERITY_WARNING,
                         "the hprof agent leaves out the nulls at the end of an object array, so "
                         "the lengths and sizes of such arrays may be too small");
}

/* Compact strings keep UTF-16 in the byte order of the machine, unlike the rest of the file. */
static enum hprof_encoding detect_utf16(const struct hprof_heap *heap)
{
    struct hprof_member big_endian;
    const struct hp_class *constants = hp_class_named(heap, HP_BYTE_ORDER_CLASS);
    if (!hp_class_static(heap, constants, HP_BYTE_ORDER_STATIC, &big_endian) &&
        !hp_class_static(heap, hp_class_named(heap, HP_UTF16_CLASS), HP_UTF16_STATIC, &big_endian))
        return HPROF_ENCODING_UTF16_LE;
    return big_endian.value ? HPROF_ENCODING_UTF16_BE : HPROF_ENCODING_UTF16_LE;
}

/* A repaired dump ends with inferred roots for other tools. We infer them again, and say so. */
static void ignore_inferred_roots(struct hprof_heap *heap)
{
    uint64_t recorded = hp_metadata_number(hp_metadata_next(heap, NULL, "roots"), "recorded");
    if (heap->summary.damaged && recorded < heap->file.root_records.count)
        heap->file.root_records.count = (size_t)recorded;
}

bool hp_detect_dialect(struct hprof_heap *heap, const struct hp_scan_totals *totals)
{
    ignore_inferred_roots(heap);
    const struct hp_metadata_record *producer = hp_metadata_next(heap, NULL, "producer");
    const char *origin = hp_metadata_text(producer, "origin"),
               *name = hp_metadata_text(producer, "name");
    heap->dialect = producer ? HP_DIALECT_RUNTIME : infer_dialect(heap, totals);
    for (enum hp_dialect dialect = 0; origin && dialect < HP_COUNT(names); dialect++)
        if (!strcmp(origin, names[dialect]))
            heap->dialect = dialect;
    heap->summary.producer = !producer ? names[heap->dialect] : name ? name : "libhprof";
    heap->file.redacted = hp_metadata_next(heap, NULL, "redacted");
    heap->file.utf16 = detect_utf16(heap);

    /* HotSpot up to 17 writes its roots last, and those of classes last of all. */
    bool has_roots = heap->file.root_records.count;
    bool lacks_classes = heap->dialect == HP_DIALECT_HOTSPOT &&
                         hp_class_named(heap, HP_THREAD_CLASS) &&
                         !has_root(totals, HPROF_ROOT_STICKY_CLASS);
    heap->summary.roots_inferred = heap->dialect == HP_DIALECT_SERVICEABILITY ||
                                   (heap->summary.damaged && (!has_roots || lacks_classes));
    if (!warn_of_short_arrays(heap, totals))
        return false;
    return warn_of_missing_roots(heap);
}
