/* Tells who wrote a dump from the habits of each producer, and warns of what each leaves out. */
#include "heap/index/roots.h"
#include "heap/scan/census.h"
#include "heap/scan/notes.h"

#define LEAST_JVM_CLASSES 200

static const char *const names[] = {
    [HP_DIALECT_HOTSPOT] = "HotSpot",   [HP_DIALECT_SERVICEABILITY] = "serviceability agent",
    [HP_DIALECT_AGENT] = "hprof agent", [HP_DIALECT_ANDROID] = "Android",
    [HP_DIALECT_GRAALVM] = "GraalVM",
};

static bool has_root(const struct hprof_heap *heap, enum hprof_root_kind kind)
{
    return hp_bit(hp_census_of(heap)->root_kinds, kind);
}

static bool has_tag(const struct hprof_heap *heap, enum hp_tag tag)
{
    return heap->outline.tags >> tag & 1;
}

/* HotSpot itself writes a HEAP_DUMP only as version 1.0.1, and always roots classes. */
static bool is_serviceability(const struct hprof_heap *heap)
{
    bool odd_container = has_tag(heap, HP_TAG_HEAP_DUMP) &&
                         !strcmp(heap->reader->info.version, "JAVA PROFILE 1.0.2");
    return hp_class_named(heap, "java.lang.Thread") && heap->mirror_class->record &&
           (odd_container || (heap->class_count >= LEAST_JVM_CLASSES && !heap->summary.damaged)) &&
           has_root(heap, HPROF_ROOT_THREAD_OBJECT) && !has_root(heap, HPROF_ROOT_STICKY_CLASS) &&
           !has_root(heap, HPROF_ROOT_JAVA_FRAME);
}

static enum hp_dialect by_habits(const struct hprof_heap *heap)
{
    if (hp_has_android_version(heap))
        return HP_DIALECT_ANDROID;
    if (has_tag(heap, HP_TAG_CONTROL_SETTINGS))
        return HP_DIALECT_AGENT;
    uint64_t mirror_id = heap->mirror_class->public.id;
    if (mirror_id % 8 == 1 && hp_census_of(heap)->id_bits % 8 == 0 && heap->mirror_class->objects)
        return HP_DIALECT_GRAALVM;
    return is_serviceability(heap) ? HP_DIALECT_SERVICEABILITY : HP_DIALECT_HOTSPOT;
}

static bool is_sampled(const struct hp_class *cls, uint64_t id)
{
    for (uint32_t i = 0; i < cls->sample_count; i++)
        if (cls->samples[i].id == id)
            return true;
    return false;
}

/* Not all of them are sampled, but then a JVM that roots them has more roots than other threads. */
static bool roots_virtual_threads(const struct hprof_heap *heap, const struct hp_class *virtual)
{
    uint64_t others = 0, rooted = 0;
    for (const struct hp_class *cls = heap->classes; cls < heap->classes + heap->class_count; cls++)
        if (cls != virtual && cls->objects && hp_class_ancestor(cls, "java.lang.Thread"))
            others += cls->objects;
    for (uint64_t i = 0; i < HP_LENGTH(heap, HP_ROOT_RECORDS, uint64_t); i++) {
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
    const struct hp_class *virtual = hp_class_named(heap, "java.lang.VirtualThread");
    return !virtual || !virtual->objects || !heap->columns[HP_CHUNK_RECORDS].bytes ||
           heap->summary.damaged || roots_virtual_threads(heap, virtual) ||
           hp_add_defect(heap, HPROF_ABSENT, HPROF_SEVERITY_WARNING,
                         "reachability is incomplete: JDK 21 does not dump the stacks of parked "
                         "virtual threads, so objects that only they hold look unreachable");
}

bool hp_tell_dialect(struct hprof_heap *heap)
{
    const struct hp_note *producer = hp_next_note(heap, NULL, "producer");
    const char *origin = hp_note_text(producer, "origin"), *name = hp_note_text(producer, "name");
    heap->dialect = producer ? HP_DIALECT_RUNTIME : by_habits(heap);
    for (enum hp_dialect dialect = 0; origin && dialect < HP_COUNT(names); dialect++)
        if (!strcmp(origin, names[dialect]))
            heap->dialect = dialect;
    heap->summary.producer = !producer ? names[heap->dialect] : name ? name : "libhprof";

    /* HotSpot up to 17 writes its roots last, and those of classes last of all. */
    bool has_roots = heap->columns[HP_ROOT_RECORDS].bytes;
    bool lacks_classes = heap->dialect == HP_DIALECT_HOTSPOT &&
                         hp_class_named(heap, "java.lang.Thread") &&
                         !has_root(heap, HPROF_ROOT_STICKY_CLASS);
    heap->summary.roots_inferred = heap->dialect == HP_DIALECT_SERVICEABILITY ||
                                   (heap->summary.damaged && (!has_roots || lacks_classes));
    return warn_of_missing_roots(heap);
}
