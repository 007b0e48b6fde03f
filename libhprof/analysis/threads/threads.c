/* Answers hprof_heap_threads(). thread_table.h explains the model. */
#include "analysis/query.h"
#include "analysis/threads/frames.h"
#include "analysis/threads/locals.h"
#include "analysis/threads/similarity.h"
#include "index/nodes.h"
#include "index/offsets.h"

struct thread_query {
    struct hprof_heap *heap;
    struct hp_query query;
    struct hp_thread_table table;
    struct hp_key_names key_names;
    struct hp_thread_row_builder builder;
    struct hp_stack_numbers stack_numbers;
};

/* Sets what the thread's object tells, apart from the name. */
static bool describe_object(struct thread_query *job, uint32_t node, struct hprof_thread *row)
{
    const struct hprof_heap *heap = job->heap;
    struct hp_object thread;
    if (!hp_object_of(heap, node, &thread))
        return true;
    row->object = hp_thread_row_object(&job->builder, node, NULL);
    if (!row->object)
        return false;
    row->is_virtual = hp_is_virtual_thread(thread.cls);
    row->daemon = hp_thread_daemon(heap, &thread);
    row->priority = hp_thread_priority(heap, &thread);
    row->state = hp_thread_state(heap, &job->table.virtual_states, &thread);
    return hp_list_thread_locals(&job->builder, &job->key_names, &thread, &row->locals);
}

/* Returns false on failure, and where the caller stops the query. */
static bool visit_thread(struct thread_query *job, const struct hp_thread *thread,
                         hprof_thread_fn *visit, void *context)
{
    char name[HP_NAME_SIZE], pattern[HP_NAME_SIZE];
    struct hprof_thread row = {
        .serial = thread->serial, .priority = HPROF_ABSENT, .daemon = HPROF_ABSENT};
    if (!describe_object(job, thread->node, &row))
        return false;
    if (!hp_thread_name(&job->table, thread, name, &row.name))
        return false;
    if (!hp_list_frames(&job->builder, &job->table, thread, &row))
        return false;
    if (!hp_stack_number(&job->stack_numbers, &job->table, thread, &row.stack_number))
        return false;
    row.name_pattern = row.name ? hp_name_pattern(row.name, pattern) : NULL;
    return visit(context, &row);
}

static bool matches_query(const struct thread_query *job, const struct hp_thread *thread)
{
    if (!job->query.narrowed)
        return true;
    return thread->node && job->query.chosen[hp_class_of(job->heap, thread->node)->index];
}

static int compare_threads(const void *left, const void *right)
{
    const struct hp_thread *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->serial, b->serial);
    return order ? order : hp_order(a->number, b->number);
}

static bool open_table(struct thread_query *job)
{
    bool is_shallow = job->query.no_retained;
    const struct hp_part *sizes = is_shallow ? &hp_node_table_part : &hp_dominators_part;
    if (!hp_index_require(job->heap, sizes, &hp_offsets_part))
        return false;
    return is_shallow ? hp_thread_table_open_shallow(job->heap, &job->table)
                      : hp_thread_table_open(job->heap, &job->table);
}

static void visit_threads(struct thread_query *job, hprof_thread_fn *visit, void *context)
{
    if (!open_table(job))
        return;
    job->builder = (struct hp_thread_row_builder){job->heap, .no_values = job->query.no_values,
                                                  .no_retained = job->query.no_retained};
    /* Sorting invalidates the table's lookups by serial and number, which the rows do not use. */
    HP_SORT(&job->table.threads, compare_threads);
    uint64_t remaining = job->query.limit;
    for (size_t i = 0; remaining && i < job->table.threads.count; i++) {
        const struct hp_thread *thread = &job->table.threads.items[i];
        if (!matches_query(job, thread))
            continue;
        if (!visit_thread(job, thread, visit, context))
            return;
        hp_arena_free(&job->builder.arena);
        remaining--;
    }
}

enum hprof_status hp_compute_threads(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_thread_fn *visit, void *context)
{
    struct thread_query job = {.heap = heap};
    if (hp_query_begin(heap, given, &job.query))
        visit_threads(&job, visit, context);
    hp_arena_free(&job.builder.arena);
    hp_key_names_free(&job.key_names);
    hp_stack_numbers_free(&job.stack_numbers);
    hp_thread_table_close(&job.table);
    return hp_query_end(heap, &job.query);
}
