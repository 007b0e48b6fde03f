#include "model/roots.h"

struct hprof_root hp_root_at(const struct hprof_heap *heap, uint64_t number)
{
    const struct hp_file *file = &heap->file;
    struct hprof_record record;
    hp_subrecord_decode(file->bytes + file->root_records.items[number], file->id_size, &record);
    return record.as.root;
}
