#include "analysis/findings/open_resources.h"

#include "analysis/selection.h"
#include "base/system.h"
#include "index/offsets.h"
#include "java/native_resources.h"

#define MIN_OPEN_RESOURCES 200

static const struct {
    enum hprof_finding_kind kind;
    const char *text;
} kinds[HP_RESOURCE_KINDS] = {
    [HP_RESOURCE_ZIP_FILE] = {HPROF_FINDING_ZIP_FILES,
                              "zip files (ZipFile, JarFile) are open and not on a class path."},
    [HP_RESOURCE_DEFLATER] = {HPROF_FINDING_DEFLATERS,
                              "Deflaters have not been ended, and hold zlib's native memory."},
    [HP_RESOURCE_INFLATER] = {HPROF_FINDING_INFLATERS,
                              "Inflaters have not been ended, and hold zlib's native memory."},
    [HP_RESOURCE_DESCRIPTOR] = {HPROF_FINDING_FILE_DESCRIPTORS,
                                "file descriptors of files or sockets are open."},
};

struct resource_search {
    struct hprof_heap *heap;
    /* Both arrays are indexed by class. */
    bool *chosen;
    struct hp_resource_layout *layouts;
    struct hp_selection selection;
    struct hp_map exempt_ids;
    struct {
        uint64_t objects;
        uint64_t expected; /* Other open resources, exempt or not, account for so many. */
        struct hp_map keys;
        struct hp_finding finding;
    } of_kind[HP_RESOURCE_KINDS];
};

/* Returns whether any kind has enough objects, open or not, to be worth reading. */
static bool choose_classes(struct resource_search *search)
{
    bool has_enough = false;
    HP_FOR_EACH_CLASS (cls, search->heap) {
        struct hp_resource_layout *layout = &search->layouts[cls->index];
        search->chosen[cls->index] = cls->objects && hp_resource_layout(cls, layout);
        if (!search->chosen[cls->index] || layout->is_user)
            continue;
        search->of_kind[layout->kind].objects += cls->objects;
        has_enough |= search->of_kind[layout->kind].objects >= MIN_OPEN_RESOURCES;
    }
    return has_enough;
}

static bool find_exempt(struct resource_search *search)
{
    struct hp_object object;
    for (uint64_t at = 0; hp_selection_next(search->heap, &search->selection, &at, &object);) {
        const struct hp_resource_layout *layout = &search->layouts[object.cls->index];
        uint64_t id = layout->is_user ? hp_exempt_resource(search->heap, &object, layout) : 0;
        if (id && !hp_map_put(&search->exempt_ids, id, 1))
            return hp_no_memory(search->heap);
    }
    return true;
}

static bool add_if_open(struct resource_search *search, const struct hp_object *object)
{
    struct hprof_heap *heap = search->heap;
    const struct hp_resource_layout *layout = &search->layouts[object->cls->index];
    uint64_t key = layout->is_user ? 0 : hp_open_resource_key(heap, object, layout);
    if (!key)
        return true;
    for (unsigned kind = 0; kind < HP_RESOURCE_KINDS; kind++)
        search->of_kind[kind].expected += layout->uses[kind];
    struct hp_map *keys = &search->of_kind[layout->kind].keys;
    if (hp_map_get(&search->exempt_ids, object->id) || hp_map_get(keys, key))
        return true;
    if (!hp_map_put(keys, key, 1))
        return hp_no_memory(heap);
    struct hp_finding *finding = &search->of_kind[layout->kind].finding;
    return hp_finding_add(heap, finding, hp_node(heap, object->id), 1);
}

static bool find_open(struct resource_search *search)
{
    struct hprof_heap *heap = search->heap;
    search->layouts =
        hp_backing_calloc(hp_heap_backing(heap), heap->classes.count, sizeof *search->layouts);
    if (!search->chosen || !search->layouts)
        return hp_no_memory(heap);
    if (!choose_classes(search))
        return true;
    if (!hp_index_require(heap, &hp_offsets_part))
        return false;
    if (!hp_select(heap, search->chosen, &search->selection))
        return false;
    if (!find_exempt(search))
        return false;
    struct hp_object object;
    for (uint64_t at = 0; hp_selection_next(heap, &search->selection, &at, &object);)
        if (!add_if_open(search, &object))
            return false;
    return true;
}

static bool report_kind(const struct hp_finding_sink *sink, struct resource_search *search,
                        enum hp_resource_kind kind)
{
    struct hp_finding *finding = &search->of_kind[kind].finding;
    if (finding->count < search->of_kind[kind].expected + MIN_OPEN_RESOURCES)
        return true;
    finding->kind = kinds[kind].kind;
    finding->bytes = HPROF_ABSENT;
    hp_finding_append_count(finding);
    hp_finding_append(finding, " %s", kinds[kind].text);
    return hp_finding_report(sink, finding);
}

bool hp_check_resources(const struct hp_finding_sink *sink)
{
    if (sink->heap->file.redacted)
        return true;
    bool *chosen = hp_calloc(sink->heap->classes.count, sizeof *chosen);
    struct resource_search search = {.heap = sink->heap, .chosen = chosen};
    bool goes_on = find_open(&search);
    for (unsigned kind = 0; kind < HP_RESOURCE_KINDS; kind++) {
        if (goes_on)
            goes_on = report_kind(sink, &search, kind);
        hp_finding_free(&search.of_kind[kind].finding);
        hp_map_free(&search.of_kind[kind].keys);
    }
    hp_map_free(&search.exempt_ids);
    hp_selection_free(sink->heap, &search.selection);
    free(chosen);
    hp_backing_free(search.layouts);
    return goes_on;
}
