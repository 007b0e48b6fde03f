/* Looks for what the scan has no need to notice: ids that name nothing, and other tools' needs. */
#include "analysis/query.h"
#include "index/nodes.h"
#include "index/offsets.h"
#include "index/root_edges.h"
#include "model/class_table.h"
#include "model/defects.h"
#include "model/metadata.h"
#include "model/names.h"
#include "model/pass.h"
#include "reader/framing.h"

#define MOST_OF_A_KIND 10
#define REWRITE "; rewriting the dump repairs this"

enum kind {
    FRAMING,
    UNKNOWN_TAG,
    BETWEEN_SEGMENTS,
    WHOLE_FILE,
    NO_STRING,
    LATE_STRING,
    NO_FRAME,
    NO_NAME,
    NO_SUPERCLASS,
    NO_ARRAY_CLASS,
    DANGLING_ROOT,
    NO_THREAD,
    REPEATED_ID,
    KIND_COUNT,
};

struct audit {
    struct hprof_heap *heap;
    HP_LIST(struct hprof_defect) found;
    uint64_t counts[KIND_COUNT];
    struct hprof_defect first_left_out[KIND_COUNT];
    struct hp_map frames, threads; /* sets of the ids and serials that have occurred so far */
    bool failed;
};

static void keep(struct audit *audit, struct hprof_defect defect)
{
    audit->failed |=
        !defect.message || !(HP_PUSH(&audit->found, defect) || hp_no_memory(audit->heap));
}

HP_PRINTF(5, 6)
static void report(struct audit *audit, enum kind kind, uint64_t offset,
                   enum hprof_severity severity, const char *format, ...)
{
    struct hprof_defect defect = {.offset = offset, .severity = severity};
    if (kind != WHOLE_FILE && ++audit->counts[kind] > MOST_OF_A_KIND + 1)
        return;
    va_list arguments;
    va_start(arguments, format);
    defect.message = hp_format_message(audit->heap, format, arguments);
    va_end(arguments);
    if (audit->counts[kind] > MOST_OF_A_KIND && defect.message)
        audit->first_left_out[kind] = defect;
    else
        keep(audit, defect);
}

#define warn(audit, kind, offset, ...) \
    report(audit, kind, offset, HPROF_SEVERITY_WARNING, __VA_ARGS__)

static void remember(struct audit *audit, struct hp_map *set, uint64_t key)
{
    audit->failed |= !(hp_map_put(set, key, 1) || hp_no_memory(audit->heap));
}

static void check_string(struct audit *audit, uint64_t offset, uint64_t id, const char *what)
{
    uint64_t defined_at = hp_string_offset(audit->heap, id);
    if (!defined_at)
        warn(audit, NO_STRING, offset, "the name of %s is the string 0x%llx, which is missing",
             what, (unsigned long long)id);
    else if (defined_at > offset)
        warn(audit, LATE_STRING, offset,
             "the name of %s is defined only later, and MAT needs strings before their use" REWRITE,
             what);
}

static void check_record(struct audit *audit, const struct hp_frame *frame)
{
    const struct hprof_heap *heap = audit->heap;
    struct hprof_record record;
    hp_frame_decode(heap->file.bytes + frame->offset, heap->file.id_size, &record);
    if (record.kind == HPROF_RECORD_UNKNOWN)
        warn(audit, UNKNOWN_TAG, frame->offset, "MAT refuses a file with an unknown tag" REWRITE);
    if (record.kind == HPROF_RECORD_LOAD_CLASS)
        check_string(audit, frame->offset, record.as.load_class.name_id, "a class");
    if (record.kind == HPROF_RECORD_FRAME) {
        check_string(audit, frame->offset, record.as.frame.method_id, "a frame's method");
        remember(audit, &audit->frames, record.as.frame.id);
    }
    for (uint32_t i = 0; record.kind == HPROF_RECORD_TRACE && i < record.as.trace.count; i++) {
        uint64_t id =
            hprof_reader_value(heap->file.reader, record.as.trace.frames, HPROF_TYPE_OBJECT, i);
        if (!hp_map_get(&audit->frames, id))
            warn(audit, NO_FRAME, frame->offset,
                 "a stack trace names the frame 0x%llx, which no earlier record defines",
                 (unsigned long long)id);
    }
}

static void check_framing(struct audit *audit)
{
    struct hprof_heap *heap = audit->heap;
    struct hp_walk walk;
    struct hp_frame frame;
    uint64_t intruder = 0;
    uint64_t broken = heap->file.first_bad_record;
    for (hp_walk_begin(&walk, heap->file.reader); hp_walk_next(&walk, &frame);) {
        if (frame.garbled || frame.defect.severity == HPROF_SEVERITY_DAMAGE)
            broken = hp_min(broken, frame.defect.offset);
        if (!frame.is_record)
            continue;
        if (frame.dump && intruder)
            warn(audit, BETWEEN_SEGMENTS, intruder,
                 "VisualVM tolerates no other record between segments" REWRITE);
        intruder = frame.dump || !walk.in_segments ? 0 : intruder ? intruder : frame.offset;
        check_record(audit, &frame);
    }
    if (broken != HPROF_ABSENT)
        warn(audit, FRAMING, broken,
             "the records are broken here, so MAT and VisualVM may refuse the file; rewriting the "
             "dump makes a valid file of what is left");
    if (walk.in_segments)
        warn(audit, FRAMING, heap->file.reader->source.length,
             "VisualVM needs the HEAP_DUMP_END that is missing" REWRITE);
    if (hp_has_android_version(&heap->file))
        warn(audit, WHOLE_FILE, 13, "MAT does not know Android's version 1.0.3" REWRITE);
}

static bool is_dumped(const struct hp_class *cls)
{
    return cls && (cls->record || hp_metadata_is_stand_in(cls->metadata));
}

static void check_class(struct audit *audit, const struct hp_class *cls)
{
    const struct hprof_heap *heap = audit->heap;
    struct hprof_record record;
    struct hprof_member member;
    hp_class_record(heap, cls, &record);
    if (hp_class_name_id(heap, cls->public.id) == HPROF_ABSENT)
        warn(audit, NO_NAME, cls->record, "no LOAD_CLASS names the class 0x%llx",
             (unsigned long long)cls->public.id);
    if (record.as.class_dump.super_id && !is_dumped(cls->super))
        warn(audit, NO_SUPERCLASS, cls->record,
             "the superclass of %.200s has no CLASS_DUMP, so inherited fields are not known",
             cls->public.name);
    while (hprof_members_next(&record.as.class_dump.statics, &member))
        check_string(audit, cls->record, member.name_id, "a static field");
    while (hprof_members_next(&record.as.class_dump.fields, &member))
        check_string(audit, cls->record, member.name_id, "a field");
}

static void check_classes(struct audit *audit)
{
    static const char *const needed[] = {"java.lang.Object", "java.lang.Class"};
    const struct hprof_heap *heap = audit->heap;
    HP_FOR_EACH_CLASS (cls, heap)
        if (cls->record)
            check_class(audit, cls);
        else if (cls->objects && cls->public.element_type && !is_dumped(cls))
            warn(audit, NO_ARRAY_CLASS, HPROF_ABSENT,
                 "%.200s has arrays but no CLASS_DUMP, which VisualVM needs" REWRITE,
                 cls->public.name);
    for (size_t i = 0; i < HP_COUNT(needed); i++) {
        if (!is_dumped(hp_class_named(heap, needed[i])))
            warn(audit, WHOLE_FILE, HPROF_ABSENT,
                 "%s has no CLASS_DUMP, and MAT and VisualVM look for it by name", needed[i]);
    }
}

static void check_roots(struct audit *audit)
{
    const struct hprof_heap *heap = audit->heap;
    for (uint64_t i = 0; i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        uint64_t offset = heap->file.root_records.items[i];
        if (root.id && !hp_node(heap, root.id))
            report(audit, DANGLING_ROOT, offset, HPROF_SEVERITY_NOTE,
                   "a root names 0x%llx, which is not in the dump", (unsigned long long)root.id);
        if (root.kind == HPROF_ROOT_THREAD_OBJECT)
            remember(audit, &audit->threads, root.thread_serial);
        else if (hp_root_is_local(root.kind) && !hp_map_get(&audit->threads, root.thread_serial))
            warn(audit, NO_THREAD, offset,
                 "a root belongs to thread %u, and MAT needs that thread's own root before it",
                 root.thread_serial);
    }
}

/* Where ids repeat, a pass runs on one thread. */
static bool check_repetition(void *context, const struct hp_object *object, unsigned worker,
                             struct hprof_error *error)
{
    (void)worker, (void)error;
    struct audit *audit = context;
    const struct hprof_heap *heap = audit->heap;
    uint64_t first = hp_offsets(heap)[hp_ids_find(&heap->ids, object->id)];
    if (first != object->offset)
        warn(audit, REPEATED_ID, object->offset, "the id 0x%llx was taken at offset %llu already",
             (unsigned long long)object->id, (unsigned long long)first);
    return true;
}

static bool check_objects(struct audit *audit)
{
    struct hprof_heap *heap = audit->heap;
    if (!hp_index_require(heap, &hp_node_table_part,
                          (heap->ids.has_duplicates ? &hp_offsets_part : 0)))
        return false;
    uint64_t dangling = hp_node_table(heap)->totals->dangling_references;
    if (dangling)
        report(audit, WHOLE_FILE, HPROF_ABSENT, HPROF_SEVERITY_NOTE,
               "references that name nothing in the dump: %llu%s", (unsigned long long)dangling,
               heap->summary.damaged ? "" : "; a JVM leaves up to a few thousand");
    return !heap->ids.has_duplicates ||
           hp_each_object(heap, "finding repeated ids", NULL, check_repetition, audit);
}

static void sum_up_the_rest(struct audit *audit)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        struct hprof_defect first = audit->first_left_out[kind];
        uint64_t more = audit->counts[kind] - MOST_OF_A_KIND - 1;
        if (first.message && more)
            report(audit, WHOLE_FILE, first.offset, first.severity, "%s (and %llu more like this)",
                   first.message, (unsigned long long)more);
        else if (first.message)
            keep(audit, first);
    }
}

enum hprof_status hprof_heap_verify(struct hprof_heap *heap, hprof_defect_fn *visit, void *context)
{
    struct audit audit = {.heap = heap};
    hp_query_reset(heap);
    size_t known_count;
    const struct hprof_defect *known = hp_defect_list(heap, &known_count);
    for (size_t i = 0; i < known_count; i++)
        keep(&audit, known[i]);
    check_framing(&audit);
    check_classes(&audit);
    check_roots(&audit);
    audit.failed = audit.failed || !check_objects(&audit);
    sum_up_the_rest(&audit);
    HP_SORT(&audit.found, hp_compare_defects);
    for (size_t i = 0; !audit.failed && i < audit.found.count; i++)
        if (!visit(context, &audit.found.items[i]))
            break;
    free(audit.found.items);
    hp_map_free(&audit.frames);
    hp_map_free(&audit.threads);
    return heap->error.status;
}
