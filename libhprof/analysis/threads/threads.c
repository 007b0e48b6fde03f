#include "analysis/threads/threads.h"

#include "index/offsets.h"
#include "index/tree.h"
#include "java/label.h"
#include "model/names.h"

void *hp_threads_take(struct hp_threads *threads, size_t size)
{
    void *memory = hp_arena_take(&threads->row, size);
    if (!memory)
        hp_no_memory(threads->heap);
    return memory;
}

const char *hp_threads_copy(struct hp_threads *threads, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = hp_threads_take(threads, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

const struct hprof_object *hp_threads_object(struct hp_threads *threads, uint32_t node,
                                             const char **label)
{
    char text[HP_LABEL_SIZE];
    struct hp_object record;
    if (label && !threads->no_values && hp_object_of(threads->heap, node, &record) &&
        hp_label(threads->heap, &record, text) && !(*label = hp_threads_copy(threads, text)))
        return NULL;
    struct hprof_object *object = hp_threads_take(threads, sizeof *object);
    if (object)
        *object = hp_describe(threads->heap, node);
    return object;
}

bool hp_thread_name(struct hp_threads *threads, const struct hp_thread *thread, const char **name)
{
    struct hprof_heap *heap = threads->heap;
    struct hp_object object;
    uint64_t start = hp_map_get(&threads->starts, thread->serial);
    if (hp_object_of(heap, thread->node, &object) && !hp_java_thread_name(threads, &object, name))
        return false;
    if (!*name && start)
        *name = hp_name(heap, hp_threads_record(threads, start).as.start_thread.name_id, NULL);
    return !heap->error.status;
}

static bool describe(struct hp_threads *threads, const struct hp_thread *thread,
                     struct hprof_thread *row)
{
    *row = (struct hprof_thread){
        .serial = thread->serial, .priority = HPROF_ABSENT, .daemon = HPROF_ABSENT};
    if (thread->node && !((row->object = hp_threads_object(threads, thread->node, NULL)) &&
                          hp_describe_java_thread(threads, thread->node, row)))
        return false;
    return (row->name || hp_thread_name(threads, thread, &row->name)) &&
           hp_describe_stack(threads, thread, row);
}

static int compare_threads(const void *left, const void *right)
{
    const struct hp_thread *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->serial, b->serial);
    return order ? order : hp_order(a->number, b->number);
}

static void visit_threads(struct hp_threads *threads, struct hp_query *query,
                          hprof_thread_fn *visit, void *context)
{
    threads->no_values = query->no_values;
    HP_SORT(&threads->list, compare_threads);
    bool go_on = true;
    for (size_t i = 0; go_on && query->limit && i < threads->list.count; i++) {
        const struct hp_thread *thread = &threads->list.items[i];
        if (query->narrowed &&
            !(thread->node && query->chosen[hp_class_of(threads->heap, thread->node)->index]))
            continue;
        struct hprof_thread row;
        go_on = describe(threads, thread, &row) && visit(context, &row);
        hp_arena_free(&threads->row);
        query->limit--;
    }
}

void hp_threads_free(struct hp_threads *threads)
{
    struct hp_map *maps[] = {&threads->frames,  &threads->traces,        &threads->starts,
                             &threads->loads,   &threads->by_serial,     &threads->by_node,
                             &threads->statics, &threads->virtual_states};
    for (size_t i = 0; i < HP_COUNT(maps); i++)
        hp_map_free(maps[i]);
    free(threads->list.items);
    free(threads->roots.items);
    hp_arena_free(&threads->arena);
    hp_arena_free(&threads->row);
}

enum hprof_status hprof_heap_threads(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_thread_fn *visit, void *context)
{
    struct hp_threads threads = {.heap = heap};
    struct hp_query query;
    if (hp_query_begin(heap, given, &query) &&
        hp_index_require(heap, &hp_preorder_part, &hp_offsets_part) && hp_threads_find(&threads))
        visit_threads(&threads, &query, visit, context);
    hp_threads_free(&threads);
    return hp_query_end(heap, &query);
}
