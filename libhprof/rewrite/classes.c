#include "rewrite/classes.h"

#include "base/system.h"
#include "model/class_table.h"
#include "model/metadata.h"
#include "model/vm_names.h"
#include "rewrite/redact.h"
#include "rewrite/strings.h"

#define MAX_MEMBERS UINT16_MAX /* One list of a CLASS_DUMP has at most so many. */

/* ---- Planning ---- */

struct class_search {
    uint64_t records_left;
    bool may_end_early, is_done;
    struct hp_android_heap android_heap;
};

static bool apply_given_sizes(struct hp_rewrite *job)
{
    for (size_t i = 0; i < job->options.instance_size_count; i++) {
        const struct hprof_instance_size *given = &job->options.instance_sizes[i];
        const struct hp_class *cls = hp_class_in(&job->heap->classes.by_id, given->class_id);
        unsigned long long id = given->class_id;
        if (!cls)
            return hp_fail(&job->heap->error, HPROF_ERROR_NOT_FOUND,
                           "an instance size was given for 0x%llx, which is not a class", id);
        if (cls->public.element_type || !given->bytes)
            return hp_fail(&job->heap->error, HPROF_ERROR_MISUSE,
                           "the instance size given for 0x%llx is 0, or is for an array class", id);
        job->classes[cls->index].given_size = given->bytes;
    }
    return true;
}

static bool is_listed(const struct hp_rewrite *job, const struct hp_class *cls)
{
    return job->classes[cls->index].cls;
}

static bool add_class(struct hp_rewrite *job, const struct hp_class *cls, uint64_t id)
{
    struct hp_output_class *output = &job->classes[cls->index];
    output->cls = cls;
    output->id = id;
    if (!cls->record)
        job->may_need_repair = true;
    return HP_PUSH(&job->ordered, output) || hp_no_memory(job->heap);
}

static bool use_member_names(struct hp_rewrite *job, struct hprof_members members)
{
    for (struct hprof_member member; hprof_members_next(&members, &member);)
        if (!hp_use_string(job, member.name_id))
            return false;
    return true;
}

static bool add_dumped_class(struct hp_rewrite *job, const struct hprof_record *record,
                             struct hp_android_heap android_heap)
{
    const struct hp_class *cls = hp_class_in(&job->heap->classes.by_id, record->as.class_dump.id);
    if (!cls || is_listed(job, cls))
        return true;
    if (!add_class(job, cls, cls->public.id))
        return false;
    /* The model ignores the record of an earlier repair's stand-in, which only keeps its place. */
    if (!cls->record)
        return true;
    job->classes[cls->index].android_heap = android_heap;
    if (!use_member_names(job, record->as.class_dump.statics))
        return false;
    return use_member_names(job, record->as.class_dump.fields);
}

static bool find_class(struct hp_rewrite *job, const struct hprof_record *record, void *context)
{
    struct class_search *search = context;
    if (record->kind == HPROF_RECORD_CLASS_DUMP) {
        search->is_done = --search->records_left == 0 && search->may_end_early;
        return add_dumped_class(job, record, search->android_heap);
    }
    if (record->kind == HPROF_RECORD_HEAP_INFO && job->options.android) {
        search->android_heap =
            (struct hp_android_heap){record->as.heap_info.heap, record->as.heap_info.name_id};
        return hp_use_string(job, search->android_heap.name_id);
    }
    if (record->kind == HPROF_RECORD_HEAP_DUMP_SEGMENT)
        search->android_heap = (struct hp_android_heap){0};
    hprof_cursor_skip_objects(job->cursor, HP_REWRITE_RUN_BYTES);
    return true;
}

static bool has_stand_ins(const struct hprof_heap *heap)
{
    HP_FOR_EACH_CLASS (cls, heap)
        if (hp_metadata_is_stand_in(cls->metadata))
            return true;
    return false;
}

/* HotSpot writes its classes first, so this pass usually ends before it reaches the objects. */
static bool add_dumped_classes(struct hp_rewrite *job)
{
    struct class_search search = {
        .records_left = job->heap->summary.classes,
        .may_end_early =
            !job->options.android && !job->may_need_repair && !has_stand_ins(job->heap),
    };
    return hp_each_heap_record(job, "ordering classes", find_class, &search, &search.is_done);
}

/*
 * Other tools refuse an object whose class has no CLASS_DUMP. Primitive arrays and class objects do
 * not name their class, so that may also lack an id. It gets a high odd one, which is no address.
 */
static bool add_stand_ins(struct hp_rewrite *job)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_class *without_id[HPROF_TYPE_LIMIT] = {0}; /* The index is the element type. */
    HP_FOR_EACH_CLASS (cls, heap) {
        enum hprof_type type = cls->public.element_type;
        if (hp_class_in(&heap->classes.by_id, cls->public.id) == cls) {
            if (!is_listed(job, cls) && !add_class(job, cls, cls->public.id))
                return false;
        } else if (type > HPROF_TYPE_OBJECT || !strcmp(cls->public.name, HP_MIRROR_CLASS)) {
            without_id[type] = cls;
        }
    }
    uint64_t highest_id = heap->file.id_size == 4 ? UINT32_MAX : INT64_MAX;
    for (uint64_t type = 0; type < HPROF_TYPE_LIMIT; type++) {
        uint64_t id = highest_id - 2 * (HPROF_TYPE_LIMIT - type);
        if (!without_id[type] || hp_class_in(&heap->classes.by_id, id))
            continue;
        if (!add_class(job, without_id[type], id))
            return false;
    }
    return true;
}

bool hp_plan_classes(struct hp_rewrite *job)
{
    job->classes = hp_calloc(job->heap->classes.count, sizeof *job->classes);
    if (!job->classes)
        return hp_no_memory(job->heap);
    if (!apply_given_sizes(job))
        return false;
    if (!add_dumped_classes(job))
        return false;
    return add_stand_ins(job);
}

/* ---- Metadata ---- */

static struct hprof_class_note note_for(const struct hp_output_class *output)
{
    const struct hp_class *cls = output->cls;
    struct hprof_class_note note = {.size = sizeof note,
                                    .id = output->id,
                                    .extras = hp_output_extras(cls),
                                    .helper = hp_metadata_text(cls->metadata, "helper"),
                                    .stand_in = !cls->record};
    if (note.helper)
        return note;
    note.mirror_size = cls->record ? cls->mirror_size : 0;
    if (output->given_size) {
        note.source = HPROF_SIZE_RECORDED;
        note.instance_size = output->given_size;
    } else {
        note.source = cls->public.size_source;
        note.instance_size = cls->public.element_type ? 0 : cls->public.instance_size;
    }
    return note;
}

static void add_field_offsets(struct hprof_class_note *note, const struct hp_class *cls,
                              uint32_t offsets[MAX_MEMBERS])
{
    const char *list = hp_metadata_text(cls->metadata, "offsets");
    note->offsets = offsets;
    while (note->offset_count < MAX_MEMBERS && hp_take_number(&list, &offsets[note->offset_count]))
        note->offset_count++;
}

bool hp_rewrite_class_metadata(struct hp_rewrite *job)
{
    uint32_t *offsets = hp_malloc(MAX_MEMBERS * sizeof *offsets);
    if (!offsets)
        return hp_no_memory(job->heap);
    for (size_t i = 0; i < job->ordered.count; i++) {
        struct hprof_class_note note = note_for(job->ordered.items[i]);
        add_field_offsets(&note, job->ordered.items[i]->cls, offsets);
        hprof_raw_class_note(job->writer, &note);
    }
    free(offsets);
    return true;
}

/* ---- CLASS_DUMP records ---- */

struct member_lists {
    struct hprof_raw_member constants[MAX_MEMBERS], statics[MAX_MEMBERS], fields[MAX_MEMBERS];
};

static size_t copy_members(struct hprof_members members, struct hprof_raw_member *out)
{
    size_t count = 0;
    for (struct hprof_member member; hprof_members_next(&members, &member);)
        out[count++] = (struct hprof_raw_member){member.name_id, member.type, member.value};
    return count;
}

static uint32_t dumped_size(const struct hp_rewrite *job, const struct hp_output_class *output)
{
    uint64_t bytes = note_for(output).instance_size;
    if (job->options.classic_sizes)
        bytes = output->cls->public.element_type ? 0 : output->cls->packed;
    return (uint32_t)hp_min(bytes, UINT32_MAX);
}

static void write_class_dump(struct hp_rewrite *job, const struct hp_output_class *output,
                             struct member_lists *lists)
{
    const struct hp_class *cls = output->cls;
    struct hprof_record source;
    hp_class_record(job->heap, cls, &source);
    struct hprof_raw_class raw = {
        .size = sizeof raw,
        .id = output->id,
        .super_id = cls->super ? cls->super->public.id : 0,
        .loader_id = source.as.class_dump.loader_id,
        .signers_id = source.as.class_dump.signers_id,
        .domain_id = source.as.class_dump.domain_id,
        .trace_serial = source.as.class_dump.trace_serial,
        .instance_size = dumped_size(job, output),
        .constants = lists->constants,
        .statics = lists->statics,
        .fields = lists->fields,
        .constant_count = copy_members(source.as.class_dump.constants, lists->constants),
        .static_count = copy_members(source.as.class_dump.statics, lists->statics),
        .field_count = copy_members(source.as.class_dump.fields, lists->fields),
    };
    if (job->options.redact) {
        hp_redact_constants(lists->constants, raw.constant_count);
        hp_redact_statics(job->heap, cls, lists->statics, raw.static_count);
    }
    if (job->options.android)
        hprof_raw_android_heap(job->writer, output->android_heap.number,
                               output->android_heap.name_id);
    hprof_raw_class_dump(job->writer, &raw);
}

bool hp_rewrite_class_dumps(struct hp_rewrite *job)
{
    struct member_lists *lists = hp_malloc(sizeof *lists);
    if (!lists)
        return hp_no_memory(job->heap);
    for (size_t i = 0; i < job->ordered.count; i++)
        write_class_dump(job, job->ordered.items[i], lists);
    free(lists);
    return true;
}
