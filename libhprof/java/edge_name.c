#include "java/edge_name.h"

#include "index/offsets.h"
#include "model/mapping.h"

#include <inttypes.h>

static void key_text(const struct hprof_heap *heap, uint64_t id, char out[HP_SHORT_TEXT_SIZE])
{
    struct hp_object key;
    if (!hp_object_with_id(heap, id, &key) || !hp_scalar_text(heap, &key, out))
        hp_primitive_text(HPROF_TYPE_OBJECT, id, out);
}

static const char *inferred_name(enum hp_inference inference)
{
    switch (inference) {
    case HP_INFERRED_REFLECTION_DATA:
        return "<inferred reflectionData>";
    case HP_INFERRED_GENERIC_INFO:
        return "<inferred genericInfo>";
    default:
        return "<inferred ClassValue entry>";
    }
}

bool hp_edge_name(struct hprof_heap *heap, const struct hp_edge *edge, bool any,
                  char out[HP_LABEL_SIZE])
{
    static const char *const fixed[] = {
        [HPROF_VIA_ROOT] = "<root>",       [HPROF_VIA_ATTRIBUTE] = "<attribute>",
        [HPROF_VIA_ELEMENT] = "[*]",       [HPROF_VIA_VALUE] = "[*]",
        [HPROF_VIA_KEY] = "<key>",         [HPROF_VIA_CLASS] = "<class>",
        [HPROF_VIA_SUPER] = "<super>",     [HPROF_VIA_LOADER] = "<loader>",
        [HPROF_VIA_SIGNERS] = "<signers>", [HPROF_VIA_DOMAIN] = "<protection domain>"};
    const char *name = edge->kind == HPROF_VIA_FIELD ? edge->field->public.name
                       : edge->kind == HPROF_VIA_STATIC
                           ? hp_static_name(heap, edge->declarer, edge->name_id, "<static>")
                       : edge->kind == HPROF_VIA_INFERRED ? inferred_name(edge->inference)
                                                          : fixed[edge->kind];
    char key[HP_SHORT_TEXT_SIZE];
    struct hp_object object;
    *out = '\0';
    if (edge->kind == HPROF_VIA_ELEMENT && !any) {
        hp_append(out, HP_LABEL_SIZE, "[%" PRIu64 "]", edge->index);
    } else if (edge->kind == HPROF_VIA_VALUE && !any) {
        key_text(heap, edge->name_id, key);
        hp_append(out, HP_LABEL_SIZE, "[%s]", key);
    } else if (name && !(edge->kind == HPROF_VIA_ATTRIBUTE &&
                         hp_object_with_id(heap, edge->name_id, &object) &&
                         hp_object_text(heap, &object, out, HP_LABEL_SIZE))) {
        hp_append(out, HP_LABEL_SIZE, "%s", name);
    }
    return name;
}
