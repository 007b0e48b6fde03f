#include "load/sizes/recorded.h"

#include "model/metadata.h"

#include <stdlib.h>

static uint32_t number_or_zero(const struct hp_metadata_record *metadata, const char *key)
{
    uint64_t number = hp_metadata_number(metadata, key);
    return number == HPROF_ABSENT ? 0 : (uint32_t)hp_min(number, UINT32_MAX);
}

bool hp_recorded_layout(const struct hprof_heap *heap, struct hprof_vm_layout *vm)
{
    const struct hp_metadata_record *metadata = hp_metadata_next(heap, NULL, "layout");
    if (!metadata)
        return false;
    const char *rules = hp_metadata_text(metadata, "rules");
    const char *bases = hp_metadata_text(metadata, "bases");
    *vm = (struct hprof_vm_layout){.size = sizeof *vm,
                                   .header = number_or_zero(metadata, "header"),
                                   .reference = number_or_zero(metadata, "reference"),
                                   .alignment = number_or_zero(metadata, "alignment"),
                                   .contended_padding = number_or_zero(metadata, "padding")};
    for (enum hprof_field_rules each = 1; rules && hprof_field_rules_name(each); each++)
        if (!strcmp(rules, hprof_field_rules_name(each)))
            vm->field_rules = each;
    hp_take_number(&bases, &vm->array_base[HPROF_TYPE_OBJECT]);
    for (enum hprof_type type = HPROF_TYPE_BOOLEAN; type <= HPROF_TYPE_LONG; type++)
        hp_take_number(&bases, &vm->array_base[type]);
    return hp_layout_complete(vm);
}

const char *hp_recorded_evidence(const struct hprof_heap *heap, enum hp_fact fact)
{
    static const char *const keys[HP_FACT_COUNT] = {
        [HP_FACT_HEADER] = "header",       [HP_FACT_REFERENCE] = "reference",
        [HP_FACT_ALIGNMENT] = "alignment", [HP_FACT_PADDING] = "padding",
        [HP_FACT_RULES] = "field_rules",   [HP_FACT_BASES] = "array_base",
    };
    const char *text = hp_metadata_text(hp_metadata_next(heap, NULL, "evidence"), keys[fact]);
    return text ? text : "recorded by the writer";
}

bool hp_has_classic_sizes(const struct hprof_heap *heap)
{
    const char *sizes = hp_metadata_text(hp_metadata_next(heap, NULL, "producer"), "sizes");
    return sizes && !strcmp(sizes, "classic");
}

uint64_t hp_recorded_size(const struct hp_class *cls, bool has_classic_sizes)
{
    uint64_t size = number_or_zero(cls->metadata, "size");
    if (size)
        return size;
    return cls->record && !has_classic_sizes ? cls->dumped_size : HPROF_ABSENT;
}

uint64_t hp_recorded_mirror_size(const struct hp_class *cls)
{
    return number_or_zero(cls->metadata, "mirror");
}

enum hprof_size_source hp_recorded_source(const struct hp_class *cls)
{
    const char *name = hp_metadata_text(cls->metadata, "source");
    for (enum hprof_size_source each = 0; name && hprof_size_source_name(each); each++)
        if (!strcmp(name, hprof_size_source_name(each)))
            return each;
    return HPROF_SIZE_RECORDED;
}
