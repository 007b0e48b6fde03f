#include "analysis/owners/class_roles.h"

#include "base/system.h"
#include "index/nodes.h"
#include "java/collection.h"
#include "java/holding.h"
#include "java/loaders.h"
#include "java/runtime_objects.h"
#include "java/threads.h"

#define FEW_INSTANCES 16
/* A loader class with more instances than this makes one for each script or generated class. */
#define MANY_LOADERS 64

static bool is_disposable(const struct hprof_heap *heap, const struct hp_loader_table *loaders,
                          const struct hp_class *cls)
{
    uint32_t node = hp_node(heap, cls->public.loader_id);
    if (!node)
        return false;
    const struct hp_loader *loader =
        loaders ? hp_loader_with_id(loaders, cls->public.loader_id) : NULL;
    if (loader && loader->state != HPROF_LOADER_UNKNOWN)
        return loader->state == HPROF_LOADER_DEAD;
    return hp_class_of(heap, node)->objects > MANY_LOADERS;
}

static uint8_t roles_of_instances(const struct hp_class *cls)
{
    uint8_t roles = 0;
    bool is_array = cls->public.element_type;
    if (hp_is_storage_class(cls))
        roles |= HP_ROLE_STORAGE;
    if (is_array ? cls->public.element_type == HPROF_TYPE_OBJECT
                 : hp_is_container(cls) || hp_is_collection(cls))
        roles |= HP_ROLE_COLLECTION;
    if (cls->objects <= FEW_INSTANCES)
        roles |= HP_ROLE_FEW;
    if (cls->objects == 1)
        roles |= HP_ROLE_SINGLETON;
    if (hp_is_thread_local_entry(cls) || hp_is_variable_class(cls) || hp_is_thread_class(cls) ||
        cls->extras & (1 << HP_EXTRA_ENTRIES | 1 << HP_EXTRA_ATTRIBUTES))
        roles |= HP_ROLE_NAMED_SLOTS;
    if (hp_is_loader_class(cls))
        roles |= HP_ROLE_LOADER;
    return roles;
}

uint8_t *hp_class_roles(struct hprof_heap *heap, const struct hp_loader_table *loaders)
{
    uint8_t *roles = hp_calloc(heap->classes.count + 1ull, sizeof *roles);
    if (!roles) {
        (void)hp_no_memory(heap);
        return NULL;
    }
    HP_FOR_EACH_CLASS (cls, heap) {
        roles[cls->index] = cls->objects ? roles_of_instances(cls) : 0;
        if (is_disposable(heap, loaders, cls))
            roles[cls->index] = (roles[cls->index] & ~HP_ROLE_SINGLETON) | HP_ROLE_DISPOSABLE;
    }
    roles[heap->classes.count] = HP_ROLE_NAMED_SLOTS;
    return roles;
}
