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

static bool add_class_dump(struct job *job, const struct hprof_record *record,
                           struct android_heap heap)
{
    uint64_t id = record->as.class_dump.id;
    if (!id || id_table_find(&job->classes, id))
        return true;
    struct job_class *cls = id_table_add(&job->classes, id);
    if (!cls)
        return false;
    cls->cls = hprof_heap_class(job->heap, id);
    cls->dump = *record;
    cls->heap = heap;
    struct hprof_members fields = record->as.class_dump.fields;
    for (struct hprof_member field; hprof_members_next(&fields, &field);)
        cls->own_bytes += value_width(job, field.type);
    return use_member_names(job, record->as.class_dump.statics) &&
           use_member_names(job, record->as.class_dump.fields);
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
    /* HotSpot puts its classes first, so this pass ends before the objects. */
    search->enough = --search->missing == 0 && !job->settings->android && !job->irregular &&
                     !job->producer.length;
    return add_class_dump(job, record, search->heap);
}

struct stand_ins {
    struct job *job;
    bool failed;
};

/* An id for an array class that the source does not list. No address is odd and this high. */
static uint64_t invent_class_id(const struct job *job, const struct hprof_class *cls)
{
    return (job->id_size == 4 ? UINT32_MAX : INT64_MAX) - 2 * (uint64_t)cls->element_type;
}

/* Other tools refuse an object whose class has no CLASS_DUMP. */
static bool add_stand_in(void *context, const struct hprof_class *cls)
{
    struct stand_ins *stand_ins = context;
    struct job *job = stand_ins->job;
    uint64_t id = cls->id ? cls->id : invent_class_id(job, cls);
    if ((!cls->id && !cls->count) || id_table_find(&job->classes, id))
        return true;
    struct job_class *added = id_table_add(&job->classes, id);
    if (added)
        added->cls = cls;
    job->irregular = true;
    stand_ins->failed = !added;
    return added;
}

static bool find_classes(struct job *job)
{
    struct class_search search = {.missing = hprof_heap_summary(job->heap)->classes};
    struct stand_ins stand_ins = {job, false};
    if (!each_heap_record(job, find_class, &search, &search.enough))
        return false;
    if (hprof_heap_classes(job->heap, NULL, add_stand_in, &stand_ins) != HPROF_OK)
        return refuse("%s", hprof_heap_error(job->heap)->message);
    for (size_t i = 0; i < job->classes.count; i++) {
        struct job_class *cls = id_table_at(&job->classes, i);
        for (const struct job_class *level = cls; level; level = super_of(job, level))
            cls->packed_bytes += level->own_bytes;
    }
    return !stand_ins.failed;
}

static void take_class_note(struct job *job, struct span note)
{
    static const char letters[] = "sieat"; /* in the order of enum hprof_extras */
    struct span value;
    uint64_t id;
    if (!metadata_value(note, "id", &value) || !span_take(&value, "0x") ||
        !span_take_number(&value, 16, &id))
        return;
    struct job_class *cls = id_table_find(&job->classes, id);
    if (!cls)
        return;
    cls->note = note;
    cls->extras = 0;
    for (unsigned i = 0; letters[i] && metadata_value(note, "extras", &value); i++)
        cls->extras |= memchr(value.at, letters[i], value.length) ? 1u << i : 0;
}

static bool note_class_name(struct job *job, const struct hprof_record *record)
{
    struct job_class *cls = id_table_find(&job->classes, record->as.load_class.id);
    if (cls)
        cls->named = true;
    if (record->as.load_class.serial > job->last_serial)
        job->last_serial = record->as.load_class.serial;
    return use_string(job, record->as.load_class.name_id);
}

static bool note_uses(struct job *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    struct span text;
    switch (record->kind) {
    case HPROF_RECORD_UTF8:
        if (metadata_of(job, record, &text) && metadata_is(text, "class"))
            take_class_note(job, text);
        return true;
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
        return refuse("out of memory");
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
