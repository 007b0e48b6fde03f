#include "java/runtime_objects.h"

#include "base/system.h"
#include "index/nodes.h"
#include "index/offsets.h"
#include "java/strings.h"

bool hp_is_named(const struct hprof_heap *heap, uint32_t node)
{
    struct hp_object object;
    if (!(hp_class_of(heap, node)->extras & 1 << HP_EXTRA_TEXT))
        return false;
    return hp_object_of(heap, node, &object) && object.extras.tails[HP_EXTRA_TEXT].count;
}

bool hp_runtime_name(const struct hprof_heap *heap, uint32_t node, char *out, size_t capacity)
{
    struct hp_object object;
    if (!hp_is_named(heap, node) || strcasestr(hp_class_of(heap, node)->public.name, "str"))
        return false;
    return hp_object_of(heap, node, &object) && hp_object_text(heap, &object, out, capacity);
}
