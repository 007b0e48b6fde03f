#include "hprof-stat/browse/job.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "common/memory.h"
#include "common/progress.h"

/* The commands are written for the main thread, and musl gives other threads far less stack. */
#define STACK_BYTES (8 << 20)
#define NANOSECONDS 1000000000L

static struct {
    bool exists;
    pthread_t thread;
    struct call *call;
    struct request request;
    struct answer *answer;
    struct buffer message;
    atomic_bool cancelled;
    _Atomic enum dump_state dump_state;

    pthread_mutex_t lock; /* It guards the members below. */
    pthread_cond_t ended;
    bool has_ended;
    struct buffer progress;
} job = {.lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};

static bool note_progress(const char *text)
{
    pthread_mutex_lock(&job.lock);
    job.progress.length = 0;
    buffer_puts(&job.progress, text);
    pthread_mutex_unlock(&job.lock);
    return !job.cancelled;
}

static void answer_request(void)
{
    const struct hprof_heap *heap = call_heap(job.call, 0);
    if (!heap)
        return;
    job.dump_state = hprof_heap_summary(heap)->damaged ? DUMP_DAMAGED : DUMP_WHOLE;
    struct request request = request_copy(&job.request); /* Running it changes its buffers. */
    job.answer = request_run(&request, job.call);
    request_free(&request);
}

static void *run(void *unused)
{
    message_redirect(&job.message);
    progress_redirect(note_progress);
    answer_request();
    progress_redirect(NULL);
    pthread_mutex_lock(&job.lock);
    job.has_ended = true;
    pthread_cond_signal(&job.ended);
    pthread_mutex_unlock(&job.lock);
    return unused;
}

void job_start(struct call *call, const struct request *request)
{
    job.exists = true;
    job.call = call;
    job.request = request_copy(request);
    job.answer = NULL;
    job.cancelled = job.has_ended = false;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK_BYTES) ||
        pthread_create(&job.thread, &attributes, run, NULL))
        exit_out_of_memory();
    pthread_attr_destroy(&attributes);
}

const struct request *job_request(void)
{
    return job.exists && !job.cancelled ? &job.request : NULL;
}

bool job_wait(int milliseconds)
{
    if (!job.exists)
        return true;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long nanoseconds = deadline.tv_nsec + milliseconds * (NANOSECONDS / 1000);
    deadline.tv_sec += nanoseconds / NANOSECONDS;
    deadline.tv_nsec = nanoseconds % NANOSECONDS;
    pthread_mutex_lock(&job.lock);
    while (!job.has_ended && pthread_cond_timedwait(&job.ended, &job.lock, &deadline) == 0)
        continue;
    bool has_ended = job.has_ended;
    pthread_mutex_unlock(&job.lock);
    return has_ended;
}

void job_describe(struct buffer *text)
{
    text->length = 0;
    pthread_mutex_lock(&job.lock);
    buffer_puts(text,
                job.progress.length && !job.cancelled ? buffer_text(&job.progress) : "working");
    pthread_mutex_unlock(&job.lock);
}

void job_cancel(void)
{
    job.cancelled = true;
}

struct answer *job_finish(struct buffer *message)
{
    if (!job.exists)
        return NULL;
    pthread_join(job.thread, NULL);
    job.exists = false;
    if (message) {
        message->length = 0;
        buffer_puts(message, buffer_text(&job.message));
    }
    buffer_free(&job.message);
    buffer_free(&job.progress);
    request_free(&job.request);
    if (!job.cancelled)
        return job.answer;
    answer_release(job.answer);
    return NULL;
}

enum dump_state job_dump_state(void)
{
    return job.dump_state;
}
