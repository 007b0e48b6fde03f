/* Each class's CLASS_DUMP with its real size, and the note that says where that size is from. */
#include <stdlib.h>

#include "hprof-dump/rewrite/job.h"

#define LIST_LIMIT ((size_t)UINT16_MAX) /* members in one list of a CLASS_DUMP */

static struct hprof_class_note note_for(const struct job *job, const struct job_class *cls)
{
    struct span helper;
    struct hprof_class_note note = {.size = sizeof note, .id = cls->id, .extras = cls->extras};
    note.helper = metadata_value(cls->note, "helper", &helper);
    note.stand_in = !cls->dump.bytes;
    if (note.helper)
        return note;
    note.source = cls->cls->size_source;
    note.instance_size = cls->cls->element_type ? 0 : cls->cls->instance_size;
    note.mirror_size = hprof_heap_mirror_size(job->heap, cls->cls);

    const struct id_table *sizes = job->settings->exact_sizes;
    const struct exact_size *exact = sizes ? id_table_find(sizes, cls->id) : NULL;
    if (exact) {
        note.source = HPROF_SIZE_RECORDED;
        note.instance_size = exact->bytes;
    }
    return note;
}

static void add_offsets(struct hprof_class_note *note, struct span source, uint32_t *offsets)
{
    struct span list, item;
    uint64_t offset;
    if (!metadata_value(source, "offsets", &list))
        return;
    note->offsets = offsets;
    while (note->offset_count < LIST_LIMIT && span_take_piece(&list, ',', &item))
        offsets[note->offset_count++] =
            span_take_number(&item, 10, &offset) ? (uint32_t)offset : HPROF_NO_OFFSET;
}

bool write_class_notes(struct job *job)
{
    uint32_t *offsets = allocate(LIST_LIMIT, sizeof *offsets);
    if (!offsets)
        return false;
    for (size_t i = 0; i < job->classes.count; i++) {
        const struct job_class *cls = id_table_at(&job->classes, i);
        struct hprof_class_note note = note_for(job, cls);
        add_offsets(&note, cls->note, offsets);
        hprof_raw_class_note(job->writer, &note);
    }
    free(offsets);
    return true;
}

static size_t copy_members(const struct job *job, const struct job_class *cls,
                           struct hprof_members members, struct hprof_raw_member *out)
{
    bool are_statics = members.next == cls->dump.as.class_dump.statics.next;
    size_t count = 0;
    for (struct hprof_member member; hprof_members_next(&members, &member);) {
        bool kept = !job->settings->redact || member.type == HPROF_TYPE_OBJECT ||
                    (are_statics && static_survives(job, cls, &member));
        out[count++] =
            (struct hprof_raw_member){member.name_id, member.type, kept ? member.value : 0};
    }
    return count;
}

static void write_class_dump(struct job *job, const struct job_class *cls,
                             struct hprof_raw_member *members)
{
    const struct hprof_record *source = &cls->dump;
    uint64_t bytes = note_for(job, cls).instance_size;
    if (job->settings->classic_sizes)
        bytes = cls->cls->element_type ? 0 : cls->packed_bytes;
    struct hprof_raw_class raw = {
        .size = sizeof raw,
        .id = cls->id,
        .super_id = cls->cls->super ? cls->cls->super->id : 0,
        .loader_id = source->as.class_dump.loader_id,
        .signers_id = source->as.class_dump.signers_id,
        .domain_id = source->as.class_dump.domain_id,
        .trace_serial = source->as.class_dump.trace_serial,
        .instance_size = bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX,
        .constants = members,
        .statics = members + LIST_LIMIT,
        .fields = members + 2 * LIST_LIMIT,
    };
    raw.constant_count = copy_members(job, cls, source->as.class_dump.constants, members);
    raw.static_count = copy_members(job, cls, source->as.class_dump.statics, members + LIST_LIMIT);
    raw.field_count =
        copy_members(job, cls, source->as.class_dump.fields, members + 2 * LIST_LIMIT);
    if (job->settings->android)
        hprof_raw_android_heap(job->writer, cls->heap.number, cls->heap.name_id);
    hprof_raw_class_dump(job->writer, &raw);
}

bool write_class_dumps(struct job *job)
{
    struct hprof_raw_member *members = allocate(3 * LIST_LIMIT, sizeof *members);
    if (!members)
        return false;
    for (size_t i = 0; i < job->classes.count; i++)
        write_class_dump(job, id_table_at(&job->classes, i), members);
    free(members);
    return true;
}
