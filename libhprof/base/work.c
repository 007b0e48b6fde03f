#include "base/work.h"

#include "base/bytes.h"
#include "base/system.h"

/* Stacks are small because they count against RLIMIT_DATA, and no task recurses. */
#define WORKER_STACK_BYTES (256 << 10)

struct task_queue {
    struct hp_work *work;
    hp_task_fn *task;
    void *context;
    uint64_t count;
    atomic_uint_least64_t next_task;
    atomic_uint next_worker;
    atomic_bool failed;
};

void hp_work_init(struct hp_work *work, unsigned threads, hprof_progress_fn *progress,
                  void *context, struct hprof_error *error)
{
    if (!threads)
        threads = hp_host_cores();
    if (!threads)
        threads = HP_MAX_THREADS;
    *work = (struct hp_work){.threads = (unsigned)hp_min(threads, HP_MAX_THREADS),
                             .error = error,
                             .progress = progress,
                             .progress_context = context,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
}

bool hp_work_phase(struct hp_work *work, const char *phase, uint64_t total)
{
    work->phase = phase;
    work->done = 0;
    work->total = total;
    return hp_work_advance(work, 0, work->error);
}

bool hp_work_advance(struct hp_work *work, uint64_t amount, struct hprof_error *error)
{
    if (!work->progress)
        return true;
    pthread_mutex_lock(&work->lock);
    work->done = hp_min(work->done + amount, work->total);
    bool keep_going = work->progress(work->progress_context, work->phase, work->done, work->total);
    pthread_mutex_unlock(&work->lock);
    if (!keep_going)
        return hp_fail(error, HPROF_ERROR_CANCELLED, "cancelled");
    return true;
}

static void *run_tasks(void *argument)
{
    struct task_queue *queue = argument;
    unsigned worker = queue->next_worker++;
    struct hprof_error error = {0};
    for (uint64_t task; !queue->failed && (task = queue->next_task++) < queue->count;) {
        if (queue->task(queue->context, task, worker, &error))
            continue;
        if (!atomic_exchange(&queue->failed, true) && queue->work->error->status == HPROF_OK)
            *queue->work->error = error;
    }
    return NULL;
}

bool hp_work_run(struct hp_work *work, uint64_t count, hp_task_fn *task, void *context)
{
    struct task_queue queue = {.work = work, .task = task, .context = context, .count = count};
    pthread_t threads[HP_MAX_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    unsigned started = 0;
    while (started + 1 < hp_min(work->threads, count) &&
           hp_thread_create(&threads[started], &attributes, run_tasks, &queue) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    run_tasks(&queue);
    while (started)
        pthread_join(threads[--started], NULL);
    return !queue.failed;
}
