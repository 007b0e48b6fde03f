#include "load/sizes/recorded.h"

#include "layout/layout.h"
#include "model/metadata.h"

#include <ctype.h>

bool hp_take_number(const char **list, uint32_t *number)
{
    if (!*list || !isdigit((unsigned char)**list))
        return false;
    char *end;
    *number = (uint32_t)hp_min(strtoull(*list, &end, 10), UINT32_MAX);
    *list = *end == ',' ? end + 1 : NULL;
    return true;
}

static uint32_t figure(const struct hp_metadata_record *note, const char *key)
{
    uint64_t number = hp_metadata_number(note, key);
    return number == HPROF_ABSENT ? 0 : (uint32_t)hp_min(number, UINT32_MAX);
}

bool hp_recorded_layout(const struct hprof_heap *heap, struct hprof_vm_layout *vm)
{
    const struct hp_metadata_record *note = hp_metadata_next(heap, NULL, "layout");
    const char *rules = hp_metadata_text(note, "rules"), *bases = hp_metadata_text(note, "bases");
    *vm = (struct hprof_vm_layout){.size = sizeof *vm,
                                   .header = figure(note, "header"),
                                   .reference = figure(note, "reference"),
                                   .alignment = figure(note, "alignment"),
                                   .contended_padding = figure(note, "padding")};
    for (enum hprof_field_rules each = 1; rules && hprof_field_rules_name(each); each++)
        if (!strcmp(rules, hprof_field_rules_name(each)))
            vm->field_rules = each;
    hp_take_number(&bases, &vm->array_base[HPROF_TYPE_OBJECT]);
    for (enum hprof_type type = HPROF_TYPE_BOOLEAN; type <= HPROF_TYPE_LONG; type++)
        hp_take_number(&bases, &vm->array_base[type]);
    return note && hp_layout_complete(vm);
}

bool hp_has_classic_sizes(const struct hprof_heap *heap)
{
    const char *sizes = hp_metadata_text(hp_metadata_next(heap, NULL, "producer"), "sizes");
    return sizes && !strcmp(sizes, "classic");
}

uint64_t hp_recorded_size(const struct hp_class *cls, bool classic)
{
    uint64_t noted = figure(cls->metadata, "size");
    return noted ? noted : cls->record && !classic ? cls->dumped_size : HPROF_ABSENT;
}

uint64_t hp_recorded_mirror_size(const struct hp_class *cls)
{
    return figure(cls->metadata, "mirror");
}

enum hprof_size_source hp_recorded_source(const struct hp_class *cls)
{
    const char *name = hp_metadata_text(cls->metadata, "source");
    for (enum hprof_size_source each = 0; name && hprof_size_source_name(each); each++)
        if (!strcmp(name, hprof_size_source_name(each)))
            return each;
    return HPROF_SIZE_RECORDED;
}
