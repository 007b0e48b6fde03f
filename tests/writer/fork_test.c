/* Several threads write one heap. */
#include "writer/dump.h"

#include <errno.h>
#include <pthread.h>

#define THREADS 4
#define LISTS 300

enum failure {
    NONE,
    SHORT_ARRAY,
    FAILING_SINK
};

struct worker {
    pthread_t handle;
    struct hprof_writer *writer;
    uint64_t number;
    enum failure failure;
    char buffer[HPROF_WRITER_MIN_BUFFER];
};

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct hprof_writer_class list;

static void lock(void *context)
{
    if (pthread_mutex_lock(context))
        abort();
}

static void unlock(void *context)
{
    if (pthread_mutex_unlock(context))
        abort();
}

static int full_disk_sink(void *dump, const void *data, size_t length)
{
    return ((struct dump *)dump)->length > 300000 ? ENOSPC : dump_append(dump, data, length);
}

static uint64_t items_of(uint64_t id)
{
    return id % 7 ? 1 + id % 5 : 2000;
}

/* Every item is its list's id, and is written by itself. */
static void *work(void *argument)
{
    struct worker *worker = argument;
    for (uint64_t id = 1 + worker->number; id <= THREADS * LISTS; id += THREADS) {
        hprof_write_object(worker->writer, &list, OBJECT(.id = id, .items = items_of(id)));
        for (uint64_t i = worker->failure == SHORT_ARRAY && id == 700; i < items_of(id); i++)
            hprof_write_ids(worker->writer, &id, 1);
    }
    hprof_writer_finish(worker->writer);
    return NULL;
}

static struct hprof_writer *open_shared(struct dump *dump, hprof_sink_fn *sink)
{
    struct hprof_writer_options options = {
        .size = sizeof options, .lock = lock, .unlock = unlock, .lock_context = &mutex};
    *dump = (struct dump){.buffer = malloc(4096)};
    struct hprof_writer *writer = hprof_writer_open(sink, dump, dump->buffer, 4096, &options);
    hprof_write_class(writer, &list, CLASS(.name = "List", .extras = HPROF_EXTRA_ITEMS));
    return writer;
}

static struct hprof_writer *run_workers(struct dump *dump, enum failure failure)
{
    static struct worker workers[THREADS];
    struct hprof_writer *writer =
        open_shared(dump, failure == FAILING_SINK ? full_disk_sink : dump_append);
    for (int i = 0; i < THREADS; i++) {
        workers[i].writer = hprof_writer_fork(writer, workers[i].buffer, sizeof workers->buffer);
        workers[i].number = i;
        workers[i].failure = failure;
        pthread_create(&workers[i].handle, NULL, work, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].handle, NULL);
    return writer;
}

static int compare_ids(const void *a, const void *b)
{
    return hp_order(*(const uint64_t *)a, *(const uint64_t *)b);
}

START_TEST(segments_do_not_mix)
    {
        static uint64_t ids[2 * THREADS * LISTS];
        struct dump dump;
        dump_finish(&dump, run_workers(&dump, NONE));
        for (size_t count = 0; count < HP_COUNT(ids);) {
            uint64_t id = ids[count++] =
                dump_next_of(&dump, HPROF_RECORD_INSTANCE_DUMP)->as.object.id;
            const struct hprof_record *tail = dump_next(&dump);
            ck_assert(tail->kind == HPROF_RECORD_OBJECT_ARRAY &&
                      tail->as.object.count == items_of(id));
            uint64_t right = 0;
            for (uint64_t i = 0; i < items_of(id); i++)
                right += hp_load64(tail->as.object.data + 8 * i) == id;
            ck_assert_uint_eq(right, items_of(id));
            ids[count++] = tail->as.object.id;
        }
        ck_assert_int_eq(dump_next(&dump)->kind, HPROF_RECORD_HEAP_DUMP_END);
        qsort(ids, HP_COUNT(ids), sizeof *ids, compare_ids);
        for (size_t i = 1; i < HP_COUNT(ids); i++)
            ck_assert_uint_lt(ids[i - 1], ids[i]);
        dump_close(&dump);
    }
END_TEST

START_TEST(an_error_in_one_fails_all_and_frees_the_lock)
    {
        struct dump dump;
        ck_assert_int_eq(hprof_writer_finish(run_workers(&dump, _i)),
                         _i == SHORT_ARRAY ? HPROF_ERROR_MISUSE : HPROF_ERROR_SYSTEM);
        ck_assert_int_eq(pthread_mutex_trylock(&mutex), 0);
        ck_assert(!dump_has_end(&dump));
        dump_close(&dump);
    }
END_TEST

START_TEST(an_unfinished_fork_is_an_error)
    {
        static char buffer[HPROF_WRITER_MIN_BUFFER];
        struct dump dump;
        struct hprof_writer *writer = open_shared(&dump, dump_append);
        hprof_write_object(hprof_writer_fork(writer, buffer, sizeof buffer - _i), &list,
                           OBJECT(.id = 8));
        ck_assert_int_eq(hprof_writer_finish(writer), HPROF_ERROR_MISUSE);
        ck_assert(!dump_has_end(&dump));
        dump_close(&dump);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, segments_do_not_mix);
    tcase_add_loop_test(tests, an_error_in_one_fails_all_and_frees_the_lock, SHORT_ARRAY,
                        FAILING_SINK + 1);
    tcase_add_loop_test(tests, an_unfinished_fork_is_an_error, 0, 2);
}
