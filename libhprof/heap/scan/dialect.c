/* Tells who wrote a dump from the habits of each producer. */
#include "heap/scan/census.h"
#include "heap/scan/notes.h"

static const char *const names[] = {
    [HP_DIALECT_HOTSPOT] = "HotSpot",   [HP_DIALECT_SERVICEABILITY] = "serviceability agent",
    [HP_DIALECT_AGENT] = "hprof agent", [HP_DIALECT_ANDROID] = "Android",
    [HP_DIALECT_GRAALVM] = "GraalVM",
};

static bool has_root(const struct hprof_heap *heap, enum hprof_root_kind kind)
{
    return hp_bit(hp_census_of(heap)->root_kinds, kind);
}

static enum hp_dialect by_habits(const struct hprof_heap *heap)
{
    if (!strcmp(heap->reader->info.version, "JAVA PROFILE 1.0.3"))
        return HP_DIALECT_ANDROID;
    if (heap->outline.tags >> HP_TAG_CONTROL_SETTINGS & 1)
        return HP_DIALECT_AGENT;
    uint64_t mirror_id = heap->mirror_class->public.id;
    if (mirror_id % 8 == 1 && hp_census_of(heap)->id_bits % 8 == 0 && heap->mirror_class->objects)
        return HP_DIALECT_GRAALVM;
    bool is_jvm = hp_class_named(heap, "java.lang.Thread") && heap->mirror_class->record;
    if (is_jvm && !heap->summary.damaged && has_root(heap, HPROF_ROOT_THREAD_OBJECT) &&
        !has_root(heap, HPROF_ROOT_STICKY_CLASS) && !has_root(heap, HPROF_ROOT_JAVA_FRAME))
        return HP_DIALECT_SERVICEABILITY;
    return HP_DIALECT_HOTSPOT;
}

void hp_tell_dialect(struct hprof_heap *heap)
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
    heap->summary.roots_inferred = heap->summary.damaged && (!has_roots || lacks_classes);
}
