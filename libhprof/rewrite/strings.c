#include "rewrite/strings.h"

#include "model/metadata.h"
#include "model/names.h"

#define LOST_NAME "<unnamed>"

bool hp_is_unnamed(const struct hp_rewrite *job, const struct hp_output_class *output)
{
    return hp_class_name_id(job->heap, output->id) == HPROF_ABSENT;
}

/* Metadata is written anew under other ids, so it does not count as a string of the source. */
static bool is_plain_string(const struct hp_rewrite *job, const struct hprof_record *record)
{
    return record->kind == HPROF_RECORD_UTF8 && !hp_is_metadata(job->heap, record);
}

static bool has_plain_string(const struct hprof_heap *heap, uint64_t id)
{
    if (hp_has_metadata(heap) && hp_name_begins(heap, id, HP_METADATA_PREFIX))
        return false;
    return hp_string_offset(heap, id);
}

static struct hp_lost_string *find_lost(const struct hp_rewrite *job, uint64_t id)
{
    uint64_t number = hp_map_get(&job->lost_by_id, id);
    return number ? &job->lost_strings.items[number - 1] : NULL;
}

static bool reserve_id(struct hp_rewrite *job, uint64_t id)
{
    return HP_PUSH(&job->string_ids, id) || hp_no_memory(job->heap);
}

static bool add_lost(struct hp_rewrite *job, uint64_t id)
{
    if (!HP_PUSH(&job->lost_strings, (struct hp_lost_string){.id = id}))
        return hp_no_memory(job->heap);
    if (!hp_map_put(&job->lost_by_id, id, job->lost_strings.count))
        return hp_no_memory(job->heap);
    return reserve_id(job, id);
}

bool hp_use_string(struct hp_rewrite *job, uint64_t id)
{
    if (job->options.redact && !reserve_id(job, id))
        return false;
    if (has_plain_string(job->heap, id) || hp_map_get(&job->lost_by_id, id))
        return true;
    return add_lost(job, id);
}

static bool is_kept(const struct hp_rewrite *job, const struct hprof_record *record)
{
    if (!is_plain_string(job, record))
        return false;
    if (!job->options.redact)
        return true;
    const uint64_t *used = job->string_ids.items;
    size_t at = hp_count_below(used, job->string_ids.count, sizeof *used, record->as.utf8.id);
    return at < job->string_ids.count && used[at] == record->as.utf8.id;
}

static bool use_class_name(struct hp_rewrite *job, const struct hprof_record *record)
{
    if (record->as.load_class.serial > job->last_class_serial)
        job->last_class_serial = record->as.load_class.serial;
    if (!hp_use_string(job, record->as.load_class.name_id))
        return false;
    struct hp_lost_string *lost = find_lost(job, record->as.load_class.name_id);
    const struct hp_output_class *output = hp_output_class(job, record->as.load_class.id);
    if (lost && output)
        lost->name_of = output->cls;
    return true;
}

static bool use_names(struct hp_rewrite *job, uint64_t first, uint64_t second, uint64_t third)
{
    return hp_use_string(job, first) && hp_use_string(job, second) && hp_use_string(job, third);
}

static bool use_strings_of(struct hp_rewrite *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    switch (record->kind) {
    case HPROF_RECORD_LOAD_CLASS:
        return use_class_name(job, record);
    case HPROF_RECORD_FRAME:
        return use_names(job, record->as.frame.method_id, record->as.frame.signature_id,
                         record->as.frame.source_id);
    case HPROF_RECORD_START_THREAD:
        return use_names(job, record->as.start_thread.name_id, record->as.start_thread.group_id,
                         record->as.start_thread.parent_group_id);
    default:
        return true;
    }
}

static bool note_string(struct hp_rewrite *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    if (!is_plain_string(job, record))
        return true;
    struct hp_lost_string *lost = find_lost(job, record->as.utf8.id);
    if (lost)
        lost->is_found = true;
    /* Redaction keeps only the strings in use, and their ids are reserved already. */
    return job->options.redact || reserve_id(job, record->as.utf8.id);
}

/* Returns the first id of the widest gap that the sorted ids leave between 0 and the highest id. */
static uint64_t start_of_widest_gap(const struct hp_rewrite *job)
{
    uint64_t highest_id = job->heap->file.id_size == 4 ? UINT32_MAX : UINT64_MAX;
    uint64_t previous = 0, widest = 0, start = 0;
    for (size_t i = 0; i <= job->string_ids.count; i++) {
        uint64_t id = i < job->string_ids.count ? job->string_ids.items[i] : highest_id;
        if (id - previous > widest) {
            widest = id - previous;
            start = previous + 1;
        }
        previous = id;
    }
    return start;
}

bool hp_plan_strings(struct hp_rewrite *job)
{
    if (!hp_each_top_record(job, use_strings_of, NULL))
        return false;
    if (!hp_each_top_record(job, note_string, NULL))
        return false;
    HP_SORT(&job->string_ids, hp_compare_u64);
    job->first_name_id = start_of_widest_gap(job);
    job->first_metadata_id = job->first_name_id;
    for (size_t i = 0; i < job->ordered.count; i++)
        job->first_metadata_id += hp_is_unnamed(job, job->ordered.items[i]);
    return true;
}

static bool write_if_kept(struct hp_rewrite *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    if (is_kept(job, record))
        hprof_raw_utf8(job->writer, record->as.utf8.id, record->as.utf8.text,
                       record->as.utf8.length);
    return true;
}

/* Other tools need every string that is referred to. The id 0 means "none", except for a class. */
static void write_lost_strings(struct hp_rewrite *job)
{
    for (size_t i = 0; i < job->lost_strings.count; i++) {
        const struct hp_lost_string *lost = &job->lost_strings.items[i];
        const char *text = lost->name_of ? lost->name_of->public.name : LOST_NAME;
        if (!lost->is_found && (lost->id || lost->name_of))
            hprof_raw_utf8(job->writer, lost->id, text, strlen(text));
    }
}

static void write_new_class_names(struct hp_rewrite *job)
{
    uint64_t name_id = job->first_name_id;
    for (size_t i = 0; i < job->ordered.count; i++) {
        const struct hp_output_class *output = job->ordered.items[i];
        const char *name = output->cls->public.name;
        if (hp_is_unnamed(job, output))
            hprof_raw_utf8(job->writer, name_id++, name, strlen(name));
    }
}

bool hp_rewrite_strings(struct hp_rewrite *job)
{
    if (!hp_each_top_record(job, write_if_kept, NULL))
        return false;
    /* The ids are freed now, because memory use peaks later, while the objects are written. */
    free(job->string_ids.items);
    memset(&job->string_ids, 0, sizeof job->string_ids);
    write_lost_strings(job);
    write_new_class_names(job);
    return true;
}
