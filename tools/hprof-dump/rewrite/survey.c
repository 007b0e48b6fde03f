/* Finds what must be known before the first byte is written: the classes, and the strings in use.
 */
#include <stdlib.h>
#include <string.h>

#include "hprof-dump/rewrite/job.h"

struct class_search {
    uint64_t missing;
    bool enough;
    struct android_heap heap;
};

static bool use_string(struct job *job, uint64_t id)
{
    return id_table_add(&job->strings, id);
}

static bool use_member_names(struct job *job, struct hprof_members members)
{
    for (struct hprof_member member; hprof_members_next(&members, &member);)
        if (!use_string(job, member.name_id))
            return false;
    return true;
}

static bool take_note(struct job *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    struct span text, value;
    uint64_t id;
    if (!metadata_of(job, record, &text) || !metadata_is(text, "class") ||
        !metadata_value(text, "id", &value) || !span_take(&value, "0x") ||
        !span_take_number(&value, 16, &id) || value.length)
        return true;
    struct job_note *note = id_table_add(&job->notes, id);
    if (note)
        note->text = text;
    return note;
}

static struct span note_of(const struct job *job, uint64_t id)
{
    const struct job_note *note = id_table_find(&job->notes, id);
    return note ? note->text : span_of("");
}

static struct job_class *add_class(struct job *job, uint64_t id, const struct hprof_class *known)
{
    struct job_class *cls = id_table_add(&job->classes, id);
    if (!cls)
        return NULL;
    cls->cls = known;
    cls->note = note_of(job, id);
    return cls;
}

static unsigned extras_in(struct span note)
{
    static const char letters[] = "sieat"; /* in the order of enum hprof_extras */
    unsigned extras = 0;
    struct span value;
    for (unsigned i = 0; letters[i] && metadata_value(note, "extras", &value); i++)
        extras |= memchr(value.at, letters[i], value.length) ? 1u << i : 0;
    return extras;
}

static bool add_class_dump(struct job *job, const struct hprof_record *record,
                           struct android_heap heap)
{
    uint64_t id = record->as.class_dump.id;
    const struct hprof_class *known = hprof_heap_class(job->heap, id);
    if (!known || id_table_find(&job->classes, id))
        return true;
    struct job_class *cls = add_class(job, id, known);
    if (!cls)
        return false;
    cls->dump = *record;
    cls->heap = heap;
    cls->extras = extras_in(cls->note);
    struct hprof_members fields = record->as.class_dump.fields;
    for (struct hprof_member field; hprof_members_next(&fields, &field);)
        cls->own_bytes += value_width(job, field.type);
    return use_member_names(job, record->as.class_dump.statics) &&
           use_member_names(job, record->as.class_dump.fields);
}

/* Other tools refuse an object whose class has no CLASS_DUMP. */
static bool add_stand_in(struct job *job, uint64_t id, const struct hprof_class *cls)
{
    if (!cls || id_table_find(&job->classes, id))
        return true;
    job->irregular = true;
    return add_class(job, id, cls);
}

static bool find_class(struct job *job, const struct hprof_record *record, void *context)
{
    struct class_search *search = context;
    if (record->kind == HPROF_RECORD_HEAP_DUMP_SEGMENT)
        search->heap = (struct android_heap){0};
    if (record->kind == HPROF_RECORD_HEAP_INFO && job->settings->android) {
        search->heap =
            (struct android_heap){record->as.heap_info.heap, record->as.heap_info.name_id};
        return use_string(job, search->heap.name_id);
    }
    if (record->kind != HPROF_RECORD_CLASS_DUMP) {
        hprof_cursor_skip_objects(job->cursor, RUN_LIMIT);
        return true;
    }
    struct span mark;
    uint64_t id = record->as.class_dump.id;
    if (metadata_value(note_of(job, id), "standin", &mark))
        return add_stand_in(job, id, hprof_heap_class(job->heap, id));
    /* HotSpot puts its classes first, so this pass ends before the objects. */
    search->enough =
        --search->missing == 0 && !job->settings->android && !job->irregular && !job->notes.count;
    return add_class_dump(job, record, search->heap);
}

struct stand_ins {
    struct job *job;
    const struct hprof_class *unlisted[HPROF_TYPE_LIMIT]; /* by element type */
    bool failed;
};

static bool consider_class(void *context, const struct hprof_class *cls)
{
    struct stand_ins *stand_ins = context;
    if (hprof_heap_class(stand_ins->job->heap, cls->id) == cls)
        stand_ins->failed = !add_stand_in(stand_ins->job, cls->id, cls);
    else if (cls->element_type > HPROF_TYPE_OBJECT || !strcmp(cls->name, "java.lang.Class"))
        stand_ins->unlisted[cls->element_type] = cls;
    return !stand_ins->failed;
}

/* Primitive arrays and class objects name no class, so theirs may need an id: an odd, high one. */
static bool add_stand_ins(struct job *job)
{
    struct stand_ins stand_ins = {.job = job};
    if (hprof_heap_classes(job->heap, NULL, consider_class, &stand_ins) != HPROF_OK)
        return report_failure("%s", hprof_heap_error(job->heap)->message);
    uint64_t id = (job->id_size == 4 ? UINT32_MAX : INT64_MAX) - 2 * (uint64_t)HPROF_TYPE_LIMIT;
    for (size_t type = 0; type < HPROF_TYPE_LIMIT && !stand_ins.failed; type++, id += 2)
        stand_ins.failed = !add_stand_in(job, id, stand_ins.unlisted[type]);
    return !stand_ins.failed;
}

static bool find_classes(struct job *job)
{
    struct class_search search = {.missing = hprof_heap_summary(job->heap)->classes};
    if (!each_top_record(job, take_note, NULL) ||
        !each_heap_record(job, find_class, &search, &search.enough) || !add_stand_ins(job))
        return false;
    for (size_t i = 0; i < job->classes.count; i++) {
        struct job_class *cls = id_table_at(&job->classes, i);
        for (const struct job_class *level = cls; level; level = super_of(job, level))
            cls->packed_bytes += level->own_bytes;
    }
    return true;
}

static bool note_class_name(struct job *job, const struct hprof_record *record)
{
    struct job_class *cls = id_table_find(&job->classes, record->as.load_class.id);
    if (cls)
        cls->named = true;
    if (record->as.load_class.serial > job->last_serial)
        job->last_serial = record->as.load_class.serial;
    struct job_string *name = id_table_add(&job->strings, record->as.load_class.name_id);
    if (name && cls)
        name->names = cls->cls;
    return name;
}

static bool note_uses(struct job *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    switch (record->kind) {
    case HPROF_RECORD_LOAD_CLASS:
        return note_class_name(job, record);
    case HPROF_RECORD_FRAME:
        return use_string(job, record->as.frame.method_id) &&
               use_string(job, record->as.frame.signature_id) &&
               use_string(job, record->as.frame.source_id);
    case HPROF_RECORD_START_THREAD:
        return use_string(job, record->as.start_thread.name_id) &&
               use_string(job, record->as.start_thread.group_id) &&
               use_string(job, record->as.start_thread.parent_group_id);
    default:
        return true;
    }
}

/* The ids that the output's strings will have, or that it refers to. */
struct taken_ids {
    uint64_t *ids;
    size_t count, capacity;
};

static bool take_id(struct taken_ids *taken, uint64_t id)
{
    if (taken->count == taken->capacity) {
        size_t capacity = taken->capacity * 2 + 1024;
        uint64_t *ids = reallocate(taken->ids, capacity, sizeof *ids);
        if (!ids)
            return false;
        *taken = (struct taken_ids){ids, taken->count, capacity};
    }
    taken->ids[taken->count++] = id;
    return true;
}

static bool note_string(struct job *job, const struct hprof_record *record, void *taken)
{
    struct span text;
    if (record->kind != HPROF_RECORD_UTF8 || metadata_of(job, record, &text))
        return true;
    struct job_string *used = id_table_find(&job->strings, record->as.utf8.id);
    if (used)
        used->text = (struct span){(const char *)record->as.utf8.text, record->as.utf8.length};
    return used || job->settings->redact || take_id(taken, record->as.utf8.id);
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static uint64_t start_of_widest_gap(struct taken_ids *taken)
{
    qsort(taken->ids, taken->count, sizeof *taken->ids, compare_ids);
    size_t best = 0;
    for (size_t i = 1; i + 1 < taken->count; i++)
        if (taken->ids[i + 1] - taken->ids[i] > taken->ids[best + 1] - taken->ids[best])
            best = i;
    return taken->ids[best] + 1;
}

static bool find_strings(struct job *job)
{
    struct taken_ids taken = {0};
    bool done = each_top_record(job, note_uses, NULL) && take_id(&taken, 0) &&
                take_id(&taken, job->id_size == 4 ? UINT32_MAX : UINT64_MAX) &&
                each_top_record(job, note_string, &taken);
    for (size_t i = 0; done && i < job->strings.count; i++)
        done = take_id(&taken, ((const struct job_string *)id_table_at(&job->strings, i))->id);
    if (done)
        job->free_string = start_of_widest_gap(&taken);
    free(taken.ids);
    for (size_t i = 0; i < job->classes.count; i++)
        job->unnamed_count += !((const struct job_class *)id_table_at(&job->classes, i))->named;
    return done;
}

static bool find_producer(struct job *job)
{
    struct hprof_cursor *cursor = hprof_cursor_open(job->reader);
    if (!cursor)
        return report_failure("out of memory");
    const struct hprof_record *first = hprof_cursor_next(cursor);
    struct span text;
    if (first && looks_like_metadata(first, &text) && metadata_is(text, "producer"))
        job->producer = text;
    hprof_cursor_close(cursor);
    return true;
}

static bool note_defect(void *context, const struct hprof_defect *defect)
{
    struct job *job = context;
    job->irregular |= defect->severity != HPROF_SEVERITY_NOTE;
    return !job->irregular;
}

bool survey(struct job *job)
{
    hprof_heap_defects(job->heap, note_defect, job);
    return find_producer(job) && find_classes(job) && find_strings(job);
}
