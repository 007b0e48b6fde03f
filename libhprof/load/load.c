#include "load/load.h"

#include "load/mapping_file.h"
#include "load/sizes/find.h"
#include "load/stages.h"
#include "model/class_table.h"
#include "model/defects.h"
#include "model/mapping.h"
#include "model/metadata.h"
#include "model/names.h"
#include "reader/explain.h"

bool hp_load_file(struct hprof_heap *heap, const char *path, struct hp_source memory)
{
    if (!hp_load_mapping(heap))
        return false;
    heap->file.reader = hp_reader_open(path, memory, heap->options.index_dir, &heap->work);
    return heap->file.reader;
}

bool hp_load_top_level(struct hprof_heap *heap)
{
    struct hp_file *file = &heap->file;
    if (!hp_reader_unwrap(file->reader, heap->options.index_dir, &heap->work))
        return false;
    file->bytes = file->reader->source.bytes;
    file->id_size = file->reader->info.id_size;
    if (!hp_names_create(heap) || !hp_metadata_create(heap) || !hp_defects_create(heap))
        return false;
    return hp_walk_top_level(heap);
}

static struct hp_offsets offsets_in(struct hp_array array)
{
    return (struct hp_offsets){array.data, HP_ARRAY_COUNT(array, uint64_t)};
}

static bool locate_records(struct hprof_heap *heap, const struct hp_scan_result *scan)
{
    const struct hp_scan_totals *totals = scan->totals.data;
    struct hp_file *file = &heap->file;
    file->tasks = scan->tasks.data;
    file->task_count = HP_ARRAY_COUNT(scan->tasks, struct hp_span);
    file->root_records = offsets_in(scan->root_records);
    file->chunk_records = offsets_in(scan->chunk_records);
    file->id_bits = totals->id_bits;
    file->tail_references = totals->tail_references;

    const struct hp_bad_record *bad = scan->bad_records.data;
    uint64_t bad_count = HP_ARRAY_COUNT(scan->bad_records, struct hp_bad_record);
    file->first_bad_record = bad_count ? bad->offset : HPROF_ABSENT;
    for (uint64_t i = 0; i < bad_count; i++) {
        char message[256];
        hp_subrecord_explain(file->bytes + bad[i].offset, bad[i].end - bad[i].offset, file->id_size,
                             message, sizeof message);
        if (!hp_add_defect(heap, bad[i].offset, HPROF_SEVERITY_DAMAGE, "%s", message))
            return false;
    }
    return true;
}

static bool number_nodes(struct hprof_heap *heap, const struct hp_scan_result *scan)
{
    const struct hp_scan_totals *totals = scan->totals.data;
    if (!hp_ids_open(&heap->ids, &scan->ids, totals->id_shift))
        return hp_no_memory(heap);
    unsigned long long repeated = hp_object_records(scan) - totals->distinct_ids;
    heap->ids.nodes = (uint32_t)totals->distinct_ids + 1;
    heap->ids.has_duplicates = repeated;
    if (!repeated)
        return true;
    return hp_add_defect(heap, HPROF_ABSENT, HPROF_SEVERITY_WARNING,
                         "%llu records repeat the id of an earlier object or class; references "
                         "lead to the first",
                         repeated);
}

bool hp_load_model(struct hprof_heap *heap, const struct hp_scan_result *scan)
{
    if (!locate_records(heap, scan) || !number_nodes(heap, scan))
        return false;
    if (!hp_build_classes(heap, scan) || !hp_detect_dialect(heap, scan->totals.data))
        return false;
    if (!hp_find_sizes(heap) || !hp_size_flat_values(heap) || !hp_size_art_strings(heap))
        return false;
    if (!hp_sum_histogram(heap, scan) || !hp_defects_finish(heap))
        return false;
    return hp_mapping_apply(heap);
}

void hp_unload(struct hprof_heap *heap)
{
    hp_class_table_free(&heap->classes);
    hp_ids_close(&heap->ids);
    hp_defects_free(heap->defects);
    hp_metadata_free(heap->metadata);
    hp_mapping_free(heap->mapping);
    hp_names_free(heap->names);
    free(heap->file.segments.items);
    free(heap->file.stack_records.items);
    hprof_reader_close(heap->file.reader);
}
