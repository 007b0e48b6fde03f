/* Soft, weak, final and phantom references: their states, and what only they keep alive. */
#include "analysis/query.h"
#include "base/system.h"
#include "graph/search.h"
#include "index/object_graph.h"
#include "index/paths.h"
#include "index/tree.h"
#include "model/class_table.h"
#include "model/metadata.h"
#include "model/pass.h"

#define KINDS 4
#define EVERY_KIND ((1u << KINDS) - 1)

static const char *const kind_names[KINDS] = {"soft", "weak", "final", "phantom"};

static const struct {
    const char *name;
    enum hprof_reference_kind kind;
} ancestors[] = {
    {"java.lang.ref.SoftReference", HPROF_REFERENCE_SOFT},
    {"java.lang.ref.WeakReference", HPROF_REFERENCE_WEAK},
    {"java.lang.ref.FinalReference", HPROF_REFERENCE_FINAL},
    {"java.lang.ref.FinalizerReference", HPROF_REFERENCE_FINAL}, /* Android */
    {"java.lang.ref.PhantomReference", HPROF_REFERENCE_PHANTOM},
};

/* How to read the instances of one class. */
struct reading {
    enum hprof_reference_kind kind;
    struct hp_slot referent, queue;
    struct hp_slot queue_next, zombie; /* Android's; the latter takes over from the referent */
};

struct references {
    struct hprof_heap *heap;
    bool *is_reference; /* these two by class index */
    struct reading *readings;
    uint64_t enqueued;   /* the queue that HotSpot's references name while in a real one */
    uint64_t unenqueued; /* the link that Android's have after leaving theirs */
    struct hp_search search;
    unsigned followed_kinds;
    struct hprof_reference_row rows[KINDS];
    struct hprof_finalizer_row *backlog; /* by class index */
};

struct amount {
    uint64_t objects, bytes;
};

const char *hprof_reference_kind_name(enum hprof_reference_kind kind)
{
    return (unsigned)kind < KINDS ? kind_names[kind] : NULL;
}

static uint64_t queue_static(const struct hprof_heap *heap, const char *name)
{
    struct hprof_member member;
    const struct hp_class *queue = hp_class_named(heap, "java.lang.ref.ReferenceQueue");
    return hp_class_static(heap, queue, name, &member) ? member.value : 0;
}

static bool knows_queues(const struct references *job)
{
    const struct hp_class *reference = hp_class_named(job->heap, "java.lang.ref.Reference");
    return job->enqueued || hp_class_slot(reference, NULL, "queueNext").type;
}

static void plan_class(struct references *job, const struct hp_class *cls)
{
    for (size_t i = 0; cls->objects && i < HP_COUNT(ancestors); i++) {
        const struct hp_class *ancestor = hp_class_ancestor(cls, ancestors[i].name);
        if (!ancestor)
            continue;
        job->is_reference[cls->index] = true;
        job->readings[cls->index] =
            (struct reading){ancestors[i].kind, hp_class_referent(cls),
                             hp_class_slot(cls, "java.lang.ref.Reference", "queue"),
                             hp_class_slot(cls, "java.lang.ref.Reference", "queueNext"),
                             hp_class_slot(cls, ancestor->public.name, "zombie")};
    }
}

static bool begin(struct references *job)
{
    struct hprof_heap *heap = job->heap;
    job->is_reference = hp_calloc(heap->classes.count, sizeof *job->is_reference);
    job->readings = hp_calloc(heap->classes.count, sizeof *job->readings);
    if (!job->is_reference || !job->readings)
        return hp_no_memory(heap);
    for (uint32_t i = 0; i < heap->classes.count; i++)
        plan_class(job, &heap->classes.items[i]);
    job->enqueued = queue_static(heap, "ENQUEUED");
    job->unenqueued = queue_static(heap, "sQueueNextUnenqueued");
    return hp_index_require(heap, &hp_object_graph_part, &hp_paths_part) &&
           hp_search_open(&job->search, hp_object_graph(heap), &heap->store, &heap->work);
}

static void end(struct references *job)
{
    free(job->is_reference);
    free(job->readings);
    free(job->backlog);
    hp_search_close(&job->search);
}

/* ---- Reachability ---- */

/* A reference of no known kind is never cleared. */
static bool follows_reference(const void *context, uint32_t node)
{
    const struct references *job = context;
    uint32_t index = hp_class_of(job->heap, node)->index;
    return !job->is_reference[index] || job->followed_kinds >> job->readings[index].kind & 1;
}

/* Finds what references of these kinds add to the held objects. The search keeps both marked. */
static bool reach(struct references *job, unsigned kinds, struct amount *added)
{
    struct hprof_heap *heap = job->heap;
    struct hp_weak_rules rules = {
        .known_held = hp_paths(heap)->held, .follows = follows_reference, .context = job};
    job->followed_kinds = kinds;
    hp_search_reset(&job->search);
    if (!hp_work_phase(&heap->work, "following references", heap->ids.nodes))
        return false;
    if (!hp_search_strong_then_weak(&job->search, &rules))
        return false;
    *added = (struct amount){.objects = job->search.tail};
    for (uint32_t i = 0; i < job->search.tail; i++)
        added->bytes += hp_shallow(heap, job->search.queue[i]);
    return true;
}

static bool weigh_kinds(struct references *job)
{
    struct amount all, others, stronger = {0}, with;
    if (!reach(job, EVERY_KIND, &all))
        return false;
    for (unsigned kind = 0; kind < KINDS; kind++) {
        struct hprof_reference_row *row = &job->rows[kind];
        if (!row->count)
            continue;
        if (!reach(job, EVERY_KIND & ~(1u << kind), &others) ||
            !reach(job, (2u << kind) - 1, &with))
            return false;
        row->held = all.bytes - others.bytes;
        row->held_objects = all.objects - others.objects;
        row->kept = with.bytes - stronger.bytes;
        stronger = with;
    }
    return true;
}

/* ---- States ---- */

static uint64_t read_id(const struct references *job, const struct hp_object *object,
                        struct hp_slot slot)
{
    uint64_t id;
    return hp_object_read(job->heap, object, slot, &id) ? id : 0;
}

static bool is_queued(const struct references *job, const struct hp_object *object)
{
    const struct reading *reading = &job->readings[object->cls->index];
    uint64_t next = read_id(job, object, reading->queue_next);
    return (next && next != job->unenqueued) ||
           (job->enqueued && read_id(job, object, reading->queue) == job->enqueued);
}

static void add_shared(uint64_t *total, uint64_t amount)
{
    if (amount)
        __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
}

static bool count_reference(void *context, const struct hp_object *object, unsigned worker,
                            struct hprof_error *error)
{
    (void)worker, (void)error;
    struct references *job = context;
    const struct reading *reading = &job->readings[object->cls->index];
    struct hprof_reference_row *row = &job->rows[reading->kind];
    add_shared(&row->count, 1);
    add_shared(&row->cleared, !read_id(job, object, reading->referent));
    add_shared(&row->queued, is_queued(job, object));
    return true;
}

static void complete_row(const struct references *job, struct hprof_reference_row *row)
{
    row->processed = row->nanoseconds = HPROF_ABSENT;
    if (!knows_queues(job))
        row->queued = HPROF_ABSENT;
    for (const struct hp_metadata_record *note = NULL;
         (note = hp_metadata_next(job->heap, note, "references"));) {
        const char *kind = hp_metadata_text(note, "kind");
        if (kind && !strcmp(kind, kind_names[row->kind])) {
            row->processed = hp_metadata_number(note, "processed");
            row->nanoseconds = hp_metadata_number(note, "nanoseconds");
        }
    }
}

enum hprof_status hprof_heap_references(struct hprof_heap *heap, hprof_reference_fn *visit,
                                        void *context)
{
    struct references job = {.heap = heap};
    hp_query_reset(heap);
    bool go_on =
        begin(&job) &&
        hp_each_object(heap, "reading references", job.is_reference, count_reference, &job) &&
        weigh_kinds(&job);
    for (unsigned kind = 0; go_on && kind < KINDS; kind++) {
        job.rows[kind].kind = kind;
        complete_row(&job, &job.rows[kind]);
        go_on = visit(context, &job.rows[kind]);
    }
    end(&job);
    return heap->error.status;
}

/* ---- The finalizer backlog ---- */

/* The node that a final reference is waiting to finalize, or 0. */
static uint32_t waiting_node(const struct references *job, const struct hp_object *object)
{
    const struct reading *reading = &job->readings[object->cls->index];
    if (reading->kind != HPROF_REFERENCE_FINAL)
        return 0;
    uint32_t zombie = hp_node(job->heap, read_id(job, object, reading->zombie));
    uint32_t referent = hp_node(job->heap, read_id(job, object, reading->referent));
    if (zombie)
        return zombie;
    return is_queued(job, object) || !hp_bit(job->search.reached, referent) ? referent : 0;
}

static bool count_waiting(void *context, const struct hp_object *object, unsigned worker,
                          struct hprof_error *error)
{
    (void)worker, (void)error;
    struct references *job = context;
    uint32_t node = waiting_node(job, object);
    if (!node)
        return true;
    struct hprof_finalizer_row *row = &job->backlog[hp_class_of(job->heap, node)->index];
    struct hp_tree tree = hp_tree(job->heap);
    add_shared(&row->count, 1);
    add_shared(&row->queued, is_queued(job, object));
    add_shared(&row->shallow, hp_shallow(job->heap, node));
    add_shared(&row->retained, tree.preorder[node] ? tree.retained[tree.preorder[node]] : 0);
    return true;
}

static bool note_waiting(void *context, const struct hp_object *object, unsigned worker,
                         struct hprof_error *error)
{
    (void)worker, (void)error;
    struct references *job = context;
    add_shared(&job->rows[HPROF_REFERENCE_FINAL].count, waiting_node(job, object) != 0);
    return true;
}

/* Most heaps have no backlog, and are spared the dominator tree. */
static bool find_backlog(struct references *job)
{
    struct hprof_heap *heap = job->heap;
    struct amount softly;
    if (!(job->backlog = hp_calloc(heap->classes.count, sizeof *job->backlog)))
        return hp_no_memory(heap);
    return reach(job, 1u << HPROF_REFERENCE_SOFT, &softly) &&
           hp_each_object(heap, "reading finalizers", job->is_reference, note_waiting, job) &&
           (!job->rows[HPROF_REFERENCE_FINAL].count ||
            (hp_index_require(heap, &hp_preorder_part) &&
             hp_each_object(heap, "weighing finalizers", job->is_reference, count_waiting, job)));
}

static int compare_backlogs(const void *left, const void *right)
{
    const struct hprof_finalizer_row *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    return order ? order : hp_order(hp_class_from(a->cls)->index, hp_class_from(b->cls)->index);
}

static void visit_backlog(struct references *job, const struct hp_query *query,
                          hprof_finalizer_fn *visit, void *context)
{
    struct hprof_finalizer_row *rows = job->backlog;
    bool has_queues = knows_queues(job);
    size_t count = 0;
    for (uint32_t i = 0; i < job->heap->classes.count; i++) {
        rows[i].cls = &job->heap->classes.items[i].public;
        if (!has_queues)
            rows[i].queued = HPROF_ABSENT;
        if (rows[i].count && query->chosen[i])
            rows[count++] = rows[i];
    }
    hp_sort(rows, count, sizeof *rows, compare_backlogs);
    for (size_t i = 0; i < hp_min(count, query->limit) && visit(context, &rows[i]); i++)
        continue;
}

enum hprof_status hprof_heap_finalizers(struct hprof_heap *heap, const struct hprof_query *given,
                                        hprof_finalizer_fn *visit, void *context)
{
    struct references job = {.heap = heap};
    struct hp_query query;
    if (hp_query_begin(heap, given, &query) && begin(&job) && find_backlog(&job))
        visit_backlog(&job, &query, visit, context);
    end(&job);
    return hp_query_end(heap, &query);
}
