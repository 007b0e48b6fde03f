/*
 * Checks a dump for the defects that opening it does not look for: ids that name nothing, and
 * whatever would make another tool refuse the file.
 */
#include "analysis/query.h"
#include "index/nodes.h"
#include "index/offsets.h"
#include "index/root_edges.h"
#include "model/class_table.h"
#include "model/defects.h"
#include "model/metadata.h"
#include "model/names.h"
#include "model/pass.h"
#include "model/vm_names.h"
#include "reader/framing.h"

/* After so many defects of one kind, one more is listed, and it says how many were left out. */
#define MAX_DEFECTS_PER_KIND 10
#define VERSION_NUMBER_OFFSET (sizeof "JAVA PROFILE " - 1)
#define REWRITE_HINT "; rewriting the dump repairs this"

enum defect_kind {
    FRAMING,
    UNKNOWN_TAG,
    BETWEEN_SEGMENTS,
    WHOLE_FILE, /* There is no limit on defects of this kind. */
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

struct verifier {
    struct hprof_heap *heap;
    HP_LIST(struct hprof_defect) found;
    uint64_t counts[KIND_COUNT];
    struct hprof_defect first_left_out[KIND_COUNT];
    struct hp_map frames, threads; /* These are the frame ids and thread serials seen so far. */
    bool failed;                   /* The heap has an error. The checks still run to their end. */
};

static void add_defect(struct verifier *verifier, struct hprof_defect defect)
{
    if (defect.message && HP_PUSH(&verifier->found, defect))
        return;
    if (defect.message)
        (void)hp_no_memory(verifier->heap);
    verifier->failed = true;
}

HP_PRINTF(5, 6)
static void report(struct verifier *verifier, enum defect_kind kind, uint64_t offset,
                   enum hprof_severity severity, const char *format, ...)
{
    struct hprof_defect defect = {.offset = offset, .severity = severity};
    if (kind != WHOLE_FILE && ++verifier->counts[kind] > MAX_DEFECTS_PER_KIND + 1)
        return;
    va_list arguments;
    va_start(arguments, format);
    defect.message = hp_format_message(verifier->heap, format, arguments);
    va_end(arguments);
    if (verifier->counts[kind] > MAX_DEFECTS_PER_KIND && defect.message)
        verifier->first_left_out[kind] = defect;
    else
        add_defect(verifier, defect);
}

#define warn(verifier, kind, offset, ...) \
    report(verifier, kind, offset, HPROF_SEVERITY_WARNING, __VA_ARGS__)

static void add_to_set(struct verifier *verifier, struct hp_map *set, uint64_t key)
{
    if (hp_map_put(set, key, 1))
        return;
    (void)hp_no_memory(verifier->heap);
    verifier->failed = true;
}

static void check_string(struct verifier *verifier, uint64_t offset, uint64_t id, const char *what)
{
    uint64_t defined_at = hp_string_offset(verifier->heap, id);
    if (!defined_at)
        warn(verifier, NO_STRING, offset, "the name of %s is the string 0x%llx, which is missing",
             what, (unsigned long long)id);
    else if (defined_at > offset)
        warn(verifier, LATE_STRING, offset,
             "the name of %s is defined only later, and MAT needs strings before their "
             "use" REWRITE_HINT,
             what);
}

static void check_record(struct verifier *verifier, const struct hp_frame *frame)
{
    const struct hprof_heap *heap = verifier->heap;
    struct hprof_record record;
    hp_frame_decode(heap->file.bytes + frame->offset, heap->file.id_size, &record);
    if (record.kind == HPROF_RECORD_UNKNOWN)
        warn(verifier, UNKNOWN_TAG, frame->offset,
             "MAT refuses a file with an unknown tag" REWRITE_HINT);
    if (record.kind == HPROF_RECORD_LOAD_CLASS)
        check_string(verifier, frame->offset, record.as.load_class.name_id, "a class");
    if (record.kind == HPROF_RECORD_FRAME) {
        check_string(verifier, frame->offset, record.as.frame.method_id, "a frame's method");
        add_to_set(verifier, &verifier->frames, record.as.frame.id);
    }
    for (uint32_t i = 0; record.kind == HPROF_RECORD_TRACE && i < record.as.trace.count; i++) {
        uint64_t id =
            hprof_reader_value(heap->file.reader, record.as.trace.frames, HPROF_TYPE_OBJECT, i);
        if (!hp_map_get(&verifier->frames, id))
            warn(verifier, NO_FRAME, frame->offset,
                 "a stack trace names the frame 0x%llx, which no earlier record defines",
                 (unsigned long long)id);
    }
}

static void check_framing(struct verifier *verifier)
{
    struct hprof_heap *heap = verifier->heap;
    struct hp_walk walk;
    struct hp_frame frame;
    uint64_t stray_record = 0; /* This is the offset of the first other record since a segment. */
    uint64_t broken = heap->file.first_bad_record;
    for (hp_walk_begin(&walk, heap->file.reader); hp_walk_next(&walk, &frame);) {
        if (frame.garbled || frame.defect.severity == HPROF_SEVERITY_DAMAGE)
            broken = hp_min(broken, frame.defect.offset);
        if (!frame.is_record)
            continue;
        if (frame.dump && stray_record)
            warn(verifier, BETWEEN_SEGMENTS, stray_record,
                 "VisualVM tolerates no other record between segments" REWRITE_HINT);
        if (frame.dump || !walk.in_segments)
            stray_record = 0;
        else if (!stray_record)
            stray_record = frame.offset;
        check_record(verifier, &frame);
    }
    if (broken != HPROF_ABSENT)
        warn(verifier, FRAMING, broken,
             "the records are broken here, so MAT and VisualVM may refuse the file; rewriting the "
             "dump makes a valid file of what is left");
    if (walk.in_segments)
        warn(verifier, FRAMING, heap->file.reader->source.length,
             "VisualVM needs the HEAP_DUMP_END that is missing" REWRITE_HINT);
    if (hp_has_android_version(&heap->file))
        warn(verifier, WHOLE_FILE, VERSION_NUMBER_OFFSET,
             "MAT does not know Android's version 1.0.3" REWRITE_HINT);
}

static bool is_dumped(const struct hp_class *cls)
{
    return cls && (cls->record || hp_metadata_is_stand_in(cls->metadata));
}

static void check_class(struct verifier *verifier, const struct hp_class *cls)
{
    const struct hprof_heap *heap = verifier->heap;
    struct hprof_record record;
    struct hprof_member member;
    hp_class_record(heap, cls, &record);
    if (hp_class_name_id(heap, cls->public.id) == HPROF_ABSENT)
        warn(verifier, NO_NAME, cls->record, "no LOAD_CLASS names the class 0x%llx",
             (unsigned long long)cls->public.id);
    if (record.as.class_dump.super_id && !is_dumped(cls->super))
        warn(verifier, NO_SUPERCLASS, cls->record,
             "the superclass of %.200s has no CLASS_DUMP, so inherited fields are not known",
             cls->public.name);
    while (hprof_members_next(&record.as.class_dump.statics, &member))
        check_string(verifier, cls->record, member.name_id, "a static field");
    while (hprof_members_next(&record.as.class_dump.fields, &member))
        check_string(verifier, cls->record, member.name_id, "a field");
}

static void check_classes(struct verifier *verifier)
{
    static const char *const needed[] = {HP_OBJECT_CLASS, HP_MIRROR_CLASS};
    const struct hprof_heap *heap = verifier->heap;
    HP_FOR_EACH_CLASS (cls, heap)
        if (cls->record)
            check_class(verifier, cls);
        else if (cls->objects && cls->public.element_type && !is_dumped(cls))
            warn(verifier, NO_ARRAY_CLASS, HPROF_ABSENT,
                 "%.200s has arrays but no CLASS_DUMP, which VisualVM needs" REWRITE_HINT,
                 cls->public.name);
    for (size_t i = 0; i < HP_COUNT(needed); i++) {
        if (!is_dumped(hp_class_named(heap, needed[i])))
            warn(verifier, WHOLE_FILE, HPROF_ABSENT,
                 "%s has no CLASS_DUMP, and MAT and VisualVM look for it by name", needed[i]);
    }
}

static void check_roots(struct verifier *verifier)
{
    const struct hprof_heap *heap = verifier->heap;
    for (uint64_t i = 0; i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        uint64_t offset = heap->file.root_records.items[i];
        if (root.id && !hp_node(heap, root.id))
            report(verifier, DANGLING_ROOT, offset, HPROF_SEVERITY_NOTE,
                   "a root names 0x%llx, which is not in the dump", (unsigned long long)root.id);
        if (root.kind == HPROF_ROOT_THREAD_OBJECT)
            add_to_set(verifier, &verifier->threads, root.thread_serial);
        else if (hp_root_is_local(root.kind) && !hp_map_get(&verifier->threads, root.thread_serial))
            warn(verifier, NO_THREAD, offset,
                 "a root belongs to thread %u, and MAT needs that thread's own root before it",
                 root.thread_serial);
    }
}

/* Where ids repeat, a pass runs on one thread, so this needs no lock. */
static bool check_repeated_id(void *context, const struct hp_object *object, unsigned worker,
                              struct hprof_error *error)
{
    (void)worker, (void)error;
    struct verifier *verifier = context;
    const struct hprof_heap *heap = verifier->heap;
    if (hp_is_first_record(heap, object))
        return true;
    uint64_t first = hp_offset_of(heap, hp_ids_find(&heap->ids, object->id));
    warn(verifier, REPEATED_ID, object->offset, "the id 0x%llx was taken at offset %llu already",
         (unsigned long long)object->id, (unsigned long long)first);
    return true;
}

static bool check_objects(struct verifier *verifier)
{
    struct hprof_heap *heap = verifier->heap;
    if (!hp_index_require(heap, &hp_node_table_part))
        return false;
    uint64_t dangling = hp_node_table(heap)->totals->dangling_references;
    if (dangling)
        report(verifier, WHOLE_FILE, HPROF_ABSENT, HPROF_SEVERITY_NOTE,
               "references that name nothing in the dump: %llu%s", (unsigned long long)dangling,
               heap->summary.damaged ? "" : "; a JVM leaves up to a few thousand");
    if (!heap->ids.has_duplicates)
        return true;
    if (!hp_index_require(heap, &hp_offsets_part))
        return false;
    return hp_each_object(heap, "finding repeated ids", NULL, check_repeated_id, verifier);
}

static void report_left_out(struct verifier *verifier)
{
    for (enum defect_kind kind = 0; kind < KIND_COUNT; kind++) {
        struct hprof_defect first = verifier->first_left_out[kind];
        uint64_t more = verifier->counts[kind] - MAX_DEFECTS_PER_KIND - 1;
        if (first.message && more)
            report(verifier, WHOLE_FILE, first.offset, first.severity,
                   "%s (and %llu more like this)", first.message, (unsigned long long)more);
        else if (first.message)
            add_defect(verifier, first);
    }
}

enum hprof_status hprof_heap_verify(struct hprof_heap *heap, hprof_defect_fn *visit, void *context)
{
    struct verifier verifier = {.heap = heap};
    hp_query_reset(heap);
    size_t known_count;
    const struct hprof_defect *known = hp_defect_list(heap, &known_count);
    for (size_t i = 0; i < known_count; i++)
        add_defect(&verifier, known[i]);
    check_framing(&verifier);
    check_classes(&verifier);
    check_roots(&verifier);
    if (!verifier.failed && !check_objects(&verifier))
        verifier.failed = true;
    report_left_out(&verifier);
    HP_SORT(&verifier.found, hp_compare_defects);
    for (size_t i = 0; !verifier.failed && i < verifier.found.count; i++)
        if (!visit(context, &verifier.found.items[i]))
            break;
    free(verifier.found.items);
    hp_map_free(&verifier.frames);
    hp_map_free(&verifier.threads);
    return heap->error.status;
}
