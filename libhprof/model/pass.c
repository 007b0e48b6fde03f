#include "model/pass.h"

struct pass {
    struct hprof_heap *heap;
    void *context;
    hp_run_fn *task;
    hp_object_fn *visit;
    const bool *chosen;
    uint64_t regions;
};

static bool run_task(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    const struct pass *pass = context;
    struct hprof_heap *heap = pass->heap;
    const struct hp_span whole = heap->file.tasks[task];
    struct hp_span span = whole;
    if (!(hp_span_regions(&heap->file, &whole) & pass->regions))
        return hp_work_advance(&heap->work, whole.end - whole.begin, error);
    do {
        if (!pass->task(pass->context, heap->file.bytes + span.begin,
                        heap->file.bytes + span.segment_end, worker, error))
            return false;
    } while (hp_span_advance(&span, heap->file.bytes));
    hp_source_release(&heap->file.reader->source, whole.begin, whole.end);
    return hp_work_advance(&heap->work, whole.end - whole.begin, error);
}

static bool run_pass(const char *phase, struct pass pass)
{
    struct hprof_heap *heap = pass.heap;
    if (!hp_work_phase(&heap->work, phase, heap->file.heap_bytes))
        return false;
    unsigned threads = heap->work.threads;
    if (heap->ids.has_duplicates)
        heap->work.threads = 1;
    bool ok = hp_work_run(&heap->work, heap->file.task_count, run_task, &pass);
    heap->work.threads = threads;
    return ok;
}

bool hp_each_run(struct hprof_heap *heap, const char *phase, hp_run_fn *task, void *context)
{
    return run_pass(phase, (struct pass){heap, context, task, .regions = UINT64_MAX});
}

/* The scan does not note where the class objects are. */
static uint64_t regions_of(const struct hprof_heap *heap, const bool *chosen)
{
    uint64_t regions = chosen ? 0 : UINT64_MAX;
    for (uint32_t i = 0; chosen && i < heap->classes.count; i++) {
        const struct hp_class *cls = &heap->classes.items[i];
        if (chosen[i])
            regions |= cls == heap->classes.mirror ? UINT64_MAX : cls->regions;
    }
    return regions;
}

static bool visit_run(void *context, const uint8_t *at, const uint8_t *end, unsigned worker,
                      struct hprof_error *error)
{
    const struct pass *pass = context;
    const struct hprof_heap *heap = pass->heap;
    for (uint64_t length; at < end; at += length) {
        uint64_t room = (uint64_t)(end - at);
        HP_PREFETCH_SCAN(at);
        if ((length = hp_subrecord_length(at, room, heap->file.id_size)) > room)
            break;
        const struct hp_class *cls = hp_record_class(heap, at);
        bool wanted = cls && (!pass->chosen || pass->chosen[cls->index]);
        /* An instance with extras is always decoded, so that its helper arrays are skipped. */
        if (!wanted && !(cls && cls->extras))
            continue;
        struct hp_object object = {.length = length, .cls = cls};
        hp_object_decode(heap, at, room, &object);
        length = object.length;
        if (wanted && !pass->visit(pass->context, &object, worker, error))
            return false;
    }
    return true;
}

bool hp_each_object(struct hprof_heap *heap, const char *phase, const bool *chosen,
                    hp_object_fn *visit, void *context)
{
    struct pass objects = {heap, context, .visit = visit, .chosen = chosen};
    return run_pass(phase,
                    (struct pass){heap, &objects, visit_run, .regions = regions_of(heap, chosen)});
}

#define NODES_PER_TASK (1 << 18)

struct node_pass {
    uint32_t nodes;
    hp_node_range_fn *task;
    void *context;
};

static bool run_range(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct node_pass *pass = context;
    uint64_t begin = task * NODES_PER_TASK;
    pass->task(pass->context, (uint32_t)begin,
               (uint32_t)hp_min(begin + NODES_PER_TASK, pass->nodes));
    return true;
}

void hp_each_node_range(struct hprof_heap *heap, hp_node_range_fn *task, void *context)
{
    struct node_pass pass = {heap->ids.nodes, task, context};
    hp_work_run(&heap->work, (pass.nodes - 1) / NODES_PER_TASK + 1, run_range, &pass);
}

bool hp_fail_file_changed(struct hprof_error *error, uint64_t offset)
{
    return hp_fail_at(error, HPROF_ERROR_CORRUPT, offset,
                      "the file changed near offset %llu while it was read; try again when "
                      "nothing writes to it",
                      (unsigned long long)offset);
}
