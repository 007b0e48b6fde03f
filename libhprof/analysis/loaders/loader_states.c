#include "analysis/loaders/loader_states.h"

#include "base/system.h"
#include "index/offsets.h"
#include "java/loaders.h"
#include "model/names.h"
#include "reader/framing.h"

#include <xxhash.h>

/* Classes are loaded on demand, so one copy may have a few that the others have not needed. */
#define MIN_TWINNED_PERCENT 90
/* Two idle copies may well both be wanted, as when a program isolates two of its parts. */
#define MIN_IDLE_COPIES 3
#define SOURCE_SIZE 1024

/* What the graph says about one loader. */
struct loader_facts {
    const struct hp_class *cls;
    uint64_t parent_id;
    uint32_t classes, twinned; /* Neither counts generated classes. */
    uint32_t sources, twinned_sources;
    uint32_t copies; /* The class with the most twins is defined so many times. */
    /* HotSpot numbers the classes of the newest loader first, so a lower serial is newer. */
    uint32_t serial;
    const struct loader_facts *newest; /* This is the newest of those copies, if that is known. */
    bool runs_thread;
};

struct definition {
    uint64_t twin_key; /* This hash is the same for twins. */
    uint64_t source;   /* This is the hash of the code source. */
    uint32_t loader;   /* This is an index into the table. */
    bool has_twin;
};

struct state_job {
    struct hprof_heap *heap;
    struct hp_loader_table *table;
    struct loader_facts *facts; /* They are in the order of the table. */
    HP_LIST(struct definition) definitions;
};

static struct loader_facts *facts_with_id(const struct state_job *job, uint64_t id)
{
    const struct hp_loader *loader = hp_loader_with_id(job->table, id);
    return loader ? &job->facts[loader - job->table->loaders.items] : NULL;
}

static void set_state(struct hp_loader *loader, enum hprof_loader_state state, const char *evidence)
{
    loader->state = state;
    loader->evidence = evidence;
}

static void read_records(const struct state_job *job)
{
    for (size_t i = 0; i < job->table->loaders.count; i++) {
        struct hp_loader *loader = &job->table->loaders.items[i];
        struct hp_object object;
        if (!hp_object_of(job->heap, loader->node, &object))
            continue;
        job->facts[i].cls = object.cls;
        job->facts[i].parent_id = hp_loader_parent(job->heap, &object);
        struct hp_loader_verdict verdict = hp_recorded_loader_state(job->heap, &object);
        if (hp_is_builtin_loader(object.cls))
            set_state(loader, HPROF_LOADER_LIVE, "it belongs to the platform");
        else if (hp_is_generated_code_loader(object.cls))
            set_state(loader, HPROF_LOADER_UNKNOWN, "it defines generated code");
        else
            set_state(loader, verdict.state, verdict.evidence);
    }
}

/* Finds the serials too. Only frames count: being a thread's context loader is a common leak. */
static bool find_running(const struct state_job *job)
{
    const struct hp_file *file = &job->heap->file;
    struct hp_map serials = {0}; /* These are the serials of the classes that have a frame. */
    for (size_t i = 0; i < file->stack_records.count; i++) {
        const uint8_t *at = file->bytes + file->stack_records.items[i];
        struct hprof_record record;
        if (*at != HP_TAG_FRAME)
            continue;
        hp_frame_decode(at, file->id_size, &record);
        if (!hp_map_put(&serials, record.as.frame.class_serial, true)) {
            hp_map_free(&serials);
            return hp_no_memory(job->heap);
        }
    }
    size_t count;
    const struct hp_class_load *loads = hp_class_loads(job->heap, &count);
    for (size_t i = 0; i < count; i++) {
        const struct hp_class *cls = hp_class_in(&job->heap->classes.by_id, loads[i].id);
        struct loader_facts *facts = cls ? facts_with_id(job, cls->public.loader_id) : NULL;
        if (!facts)
            continue;
        facts->runs_thread |= hp_map_get(&serials, loads[i].serial) != 0;
        facts->serial = loads[i].serial;
    }
    hp_map_free(&serials);
    return true;
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

static struct definition define(const struct state_job *job, const struct hp_class *cls,
                                const struct loader_facts *facts)
{
    char path[SOURCE_SIZE];
    uint64_t source =
        hp_class_code_source(job->heap, cls, path, sizeof path) ? hash_text(path, 0) : 0;
    uint64_t key = hash_text(cls->public.name, hash_text(facts->cls->public.name, source));
    for (uint32_t i = 0; i < cls->field_count; i++)
        key = hash_text(cls->fields[i].public.name, key + cls->fields[i].public.type);
    return (struct definition){key, source, .loader = (uint32_t)(facts - job->facts)};
}

/* Lists the classes of the loaders that have duplicates and that no record speaks of. */
static bool list_definitions(struct state_job *job)
{
    /* Redaction erases the code sources, without which any two users of a library look alike. */
    if (job->heap->file.redacted)
        return true;
    HP_FOR_EACH_CLASS (cls, job->heap) {
        const struct hp_loader *loader = hp_loader_with_id(job->table, cls->public.loader_id);
        if (!loader || !loader->duplicates || loader->evidence)
            continue;
        struct loader_facts *facts = facts_with_id(job, cls->public.loader_id);
        if (!facts->cls || !cls->record || cls->public.element_type || hp_is_generated_class(cls))
            continue;
        if (!HP_PUSH(&job->definitions, define(job, cls, facts)))
            return hp_no_memory(job->heap);
    }
    return true;
}

static int compare_twin_keys(const void *left, const void *right)
{
    const struct definition *a = left, *b = right;
    int order = hp_order(a->twin_key, b->twin_key);
    return order ? order : hp_order(a->loader, b->loader);
}

/* The definitions all have one key, and are sorted by loader. */
static void count_twins(const struct state_job *job, struct definition *twins, size_t count)
{
    uint32_t copies = 0;
    const struct loader_facts *newest = &job->facts[twins->loader];
    for (size_t i = 0; i < count; i++) {
        if (i && twins[i].loader == twins[i - 1].loader)
            continue;
        copies++;
        if (job->facts[twins[i].loader].serial < newest->serial)
            newest = &job->facts[twins[i].loader];
    }
    for (size_t i = 0; i < count; i++) {
        struct loader_facts *facts = &job->facts[twins[i].loader];
        twins[i].has_twin = copies > 1;
        facts->classes++;
        facts->twinned += twins[i].has_twin;
        if (copies > facts->copies) {
            facts->copies = copies;
            facts->newest = job->heap->dialect == HP_DIALECT_HOTSPOT ? newest : NULL;
        }
    }
}

/* Of the definitions from one source in one loader, one that has a twin comes first. */
static int compare_sources(const void *left, const void *right)
{
    const struct definition *a = left, *b = right;
    int order = hp_order(a->loader, b->loader);
    order = order ? order : hp_order(a->source, b->source);
    return order ? order : hp_order(b->has_twin, a->has_twin);
}

static void find_twins(struct state_job *job)
{
    struct definition *items = job->definitions.items;
    size_t count = job->definitions.count;
    HP_SORT(&job->definitions, compare_twin_keys);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end].twin_key == items[first].twin_key)
            end++;
        count_twins(job, items + first, end - first);
    }
    HP_SORT(&job->definitions, compare_sources);
    for (size_t i = 0; i < count; i++) {
        if (i && items[i].loader == items[i - 1].loader && items[i].source == items[i - 1].source)
            continue;
        job->facts[items[i].loader].sources++;
        job->facts[items[i].loader].twinned_sources += items[i].has_twin;
    }
}

static bool is_copy(const struct loader_facts *facts)
{
    if (!facts->twinned || facts->twinned_sources < facts->sources)
        return false;
    return (uint64_t)facts->twinned * 100 >= (uint64_t)facts->classes * MIN_TWINNED_PERCENT;
}

static void judge_by_graph(struct hp_loader *loader, const struct loader_facts *facts)
{
    bool copy = is_copy(facts);
    bool is_replaced = facts->newest && facts->newest->runs_thread;
    if (facts->runs_thread && copy && facts->newest != facts)
        set_state(loader, HPROF_LOADER_UNKNOWN, "it runs a thread, but may have been replaced");
    else if (facts->runs_thread)
        set_state(loader, HPROF_LOADER_LIVE, "a thread runs its code");
    else if (copy && (facts->copies >= MIN_IDLE_COPIES || is_replaced))
        set_state(loader, HPROF_LOADER_DEAD, "it repeats other loaders and runs no thread");
    else if (copy)
        set_state(loader, HPROF_LOADER_UNKNOWN, "it has one copy, and both may be in use");
}

/* A walk ends at a loader that has been decided, so all walks together take linear time. */
static void mark_parents_live(const struct state_job *job, const struct loader_facts *facts)
{
    for (;;) {
        struct hp_loader *parent = hp_loader_with_id(job->table, facts->parent_id);
        if (!parent || parent->evidence)
            return;
        set_state(parent, HPROF_LOADER_LIVE, "it is the parent of a live loader");
        facts = facts_with_id(job, facts->parent_id);
    }
}

static bool decide_states(struct state_job *job)
{
    struct hp_loader *loaders = job->table->loaders.items;
    size_t count = job->table->loaders.count;
    read_records(job);
    if (!find_running(job) || !list_definitions(job))
        return false;
    find_twins(job);
    for (size_t i = 0; i < count; i++)
        if (!loaders[i].evidence && job->facts[i].runs_thread)
            judge_by_graph(&loaders[i], &job->facts[i]);
    for (size_t i = 0; i < count; i++)
        if (loaders[i].state == HPROF_LOADER_LIVE)
            mark_parents_live(job, &job->facts[i]);
    for (size_t i = 0; i < count; i++)
        if (!loaders[i].evidence)
            judge_by_graph(&loaders[i], &job->facts[i]);
    return true;
}

bool hp_decide_loader_states(struct hprof_heap *heap, struct hp_loader_table *table)
{
    struct state_job job = {heap, table,
                            .facts = hp_calloc(table->loaders.count, sizeof *job.facts)};
    if (!job.facts)
        return hp_no_memory(heap);
    bool ok = decide_states(&job);
    free(job.facts);
    free(job.definitions.items);
    return ok;
}
