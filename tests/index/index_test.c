/* The answers are the same however they are reached: on any threads, from files, from an index. */
#include "index/object_graph.h"
#include "index/side_edges.h"
#include "support/harness.h"
#include "support/model.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char dump[4096], folder[4096];

static void write_dump(uint64_t seed, int count, enum model_ids ids, size_t segment)
{
    static unsigned serial;
    snprintf(folder, sizeof folder, "%s-%d-%u", scratch_path("dumps"), getpid(), serial++);
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    ck_assert_int_lt(snprintf(dump, sizeof dump, "%s/a.hprof", folder), sizeof dump);
    struct model model = model_make(seed, count, ids);
    model_write(&model, dump, segment);
    free(model.nodes);
}

static struct hprof_heap *open_with(struct hprof_heap_options options)
{
    struct hprof_error error = {0};
    options.size = sizeof options;
    struct hprof_heap *heap = hprof_heap_open(dump, &options, &error);
    ck_assert_msg(heap, "%s", error.message);
    return heap;
}

static bool count_phase(void *phases, const char *phase, uint64_t done, uint64_t total)
{
    ck_assert(*phase && done <= total);
    ++*(unsigned *)phases;
    return true;
}

/* Saves the index too. `*phases` stays 0 where all came from it. */
static uint64_t digest_with(struct hprof_heap_options options, unsigned *phases)
{
    unsigned ignored;
    options.progress = count_phase;
    options.progress_context = phases = phases ? phases : &ignored;
    *phases = 0;
    struct hprof_heap *heap = open_with(options);
    uint64_t digest = heap_digest(heap);
    ck_assert_msg(!hprof_heap_save_index(heap), "%s", hprof_heap_error(heap)->message);
    hprof_heap_close(heap);
    return digest;
}

#define DIGEST(...) digest_with((struct hprof_heap_options){__VA_ARGS__}, NULL)
#define INDEXED ((struct hprof_heap_options){.index_threshold = 1})

static size_t files_in(const char *dir)
{
    char pattern[4200];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/*", dir);
    glob(pattern, GLOB_PERIOD, NULL, &found);
    size_t count = found.gl_pathc - 2;
    globfree(&found);
    return count;
}

static const char *index_path(void)
{
    static char path[4200];
    snprintf(path, sizeof path, "%s.hprof-index", dump);
    return path;
}

START_TEST(threads_and_memory_change_nothing)
    {
        /* Segments that are merged into tasks, and one that is cut into several. */
        write_dump(_i, 90001, _i, _i % 2 ? 64 << 10 : 16 << 20);
        uint64_t expected = DIGEST(.threads = 1);
        ck_assert_uint_eq(DIGEST(.threads = 2), expected);
        ck_assert_uint_eq(DIGEST(.threads = 16), expected);
        ck_assert_uint_eq(DIGEST(.threads = 3, .memory = 1, .index_dir = folder), expected);
        ck_assert_uint_eq(files_in(folder), 1);
    }
END_TEST

START_TEST(a_heap_answers_on_after_saving_its_index)
    {
        write_dump(9, 600001, MODEL_ADDRESSES, 1 << 20);
        struct hprof_heap *heap = open_with(INDEXED);
        uint64_t expected = heap_digest(heap);
        ck_assert_int_eq(hprof_heap_save_index(heap), HPROF_OK);
        const struct hp_node_columns *columns = heap->index->parts[HP_PART_NODE_TABLE].self;
        ck_assert_int_eq(columns->words.home, HP_ARRAY_FILE);
        ck_assert_int_eq(unlink(index_path()), 0);
        ck_assert_uint_eq(heap_digest(heap), expected);
        hprof_heap_close(heap);
    }
END_TEST

static void check_referrers(struct hprof_heap *heap, const struct hp_graph *graph, uint32_t node)
{
    struct hp_array found;
    ck_assert(hp_find_referrers(heap, node, &found));
    for (uint32_t source = 0; source < graph->nodes; source++)
        if (hp_bit(found.data, source) != (source && hp_graph_has_edge(graph, source, node)))
            ck_abort_msg("%u as a referrer of %u", source, node);
    ck_assert_int_eq(hp_is_root_target(heap, node), hp_graph_has_edge(graph, 0, node));
    hp_array_free(&heap->store, &found);
}

START_TEST(saved_side_edges_give_the_referrers_without_the_graph)
    {
        write_dump(20 + _i, 1000 + 12 * _i, _i % MODEL_ID_KINDS, 4096);
        struct hprof_heap_options options = {.index_threshold = 1,
                                             .edges = _i % 3 ? HPROF_EDGES_GC : HPROF_EDGES_MAT};
        struct hprof_heap *built = open_with(options);
        ck_assert(hp_index_require(built, &hp_side_edges_part));
        ck_assert_int_eq(hprof_heap_save_index(built), HPROF_OK);
        struct hprof_heap *saved = open_with(options);
        ck_assert(hp_index_require(saved, &hp_side_edges_part));
        for (uint32_t node = 1; node < saved->ids.nodes; node++)
            check_referrers(saved, hp_object_graph(built), node);
        ck_assert_ptr_null(hp_object_graph(saved));
        hprof_heap_close(saved);
        hprof_heap_close(built);
    }
END_TEST

START_TEST(an_unpacked_dump_is_kept_in_the_index_of_its_archive)
    {
        write_dump(11, 3000, MODEL_ADDRESSES, 4096);
        uint64_t expected = DIGEST(.no_index = true);
        int fd = open(dump, O_RDONLY);
        ck_assert(fd >= 0 && !unlink(dump));
        FILE *archive = fopen(dump, "w");
        ck_assert(archive && fputs("PK\3\4, as a zip file begins", archive) > 0 &&
                  !fclose(archive));
        struct hprof_heap_options options = {sizeof options, .index_threshold = 1};
        for (int is_named = 0; is_named < 2; is_named++) {
            ck_assert_ptr_null(hprof_heap_open(dump, &options, NULL));
            struct hprof_heap *heap =
                hprof_heap_open_unpacked(fd, is_named ? dump : NULL, &options, NULL);
            ck_assert(heap && heap_digest(heap) == expected);
            ck_assert_int_eq(hprof_heap_save_index(heap), HPROF_OK);
            hprof_heap_close(heap);
            ck_assert_uint_eq(files_in(folder), 1 + is_named);
        }
        ck_assert_int_eq(close(fd), 0);
        ck_assert_uint_eq(digest_with(INDEXED, NULL), expected);
    }
END_TEST

struct listed {
    struct hprof_object objects[5000];
    size_t count;
};

static bool list_object(void *context, const struct hprof_object *object)
{
    struct listed *listed = context;
    listed->objects[listed->count++] = *object;
    return true;
}

START_TEST(a_limit_gives_the_head_of_the_whole_list)
    {
        static const uint64_t limits[] = {1, 25, 1000, 1001, 9000};
        static struct listed all, head;
        write_dump(10, 5000, MODEL_ADDRESSES, 4096);
        struct hprof_heap *heap = open_with(INDEXED);
        all.count = 0;
        ck_assert_int_eq(hprof_heap_objects(heap, NULL, list_object, &all), HPROF_OK);
        ck_assert_uint_gt(all.count, 2002);
        for (size_t i = 0; i < HP_COUNT(limits); i++) {
            struct hprof_query query = {sizeof query, .limit = limits[i]};
            head.count = 0;
            ck_assert_int_eq(hprof_heap_objects(heap, &query, list_object, &head), HPROF_OK);
            ck_assert_uint_eq(head.count, hp_min(limits[i], all.count));
            ck_assert_mem_eq(head.objects, all.objects, head.count * sizeof *head.objects);
        }
        hprof_heap_close(heap);
    }
END_TEST

START_TEST(an_index_spares_all_work)
    {
        unsigned phases;
        struct stat status;
        write_dump(1, 3000, _i, 4096);
        uint64_t expected = DIGEST(.no_index = true, .index_threshold = 1);
        ck_assert_uint_eq(files_in(folder), 1);
        ck_assert_uint_eq(digest_with(INDEXED, &phases), expected);
        ck_assert_uint_gt(phases, 0);
        ck_assert_uint_eq(digest_with(INDEXED, &phases), expected);
        ck_assert_uint_eq(phases, 0);
        ck_assert_uint_eq(files_in(folder), 2);
        ck_assert_int_eq(stat(index_path(), &status), 0);
        ck_assert_uint_eq(status.st_mode & 0777, 0600);
    }
END_TEST

/* The name is read only after the query, because it is promised to live as long as the heap. */
static bool keep_owner(void *context, const struct hprof_owner_row *row)
{
    *(struct hprof_owner_row *)context = *row;
    return false;
}

static bool count_branch(void *rows, const struct hprof_branch *branch)
{
    *(uint64_t *)rows += branch->retained + 1;
    return true;
}

START_TEST(a_saved_answer_needs_no_part)
    {
        write_dump(11, 3000, MODEL_ADDRESSES, 4096);
        struct hprof_heap *heaps[2];
        struct hprof_owner_row owners[2];
        uint64_t sums[2] = {0};
        for (int run = 0; run < 2; run++) {
            struct hprof_heap *heap = heaps[run] = open_with(INDEXED);
            ck_assert_int_eq(!hprof_heap_index_info(heap), !run);
            ck_assert_int_eq(hprof_heap_owners(heap, NULL, keep_owner, &owners[run]), HPROF_OK);
            ck_assert_int_eq(hprof_heap_tree(heap, NULL, count_branch, &sums[run]), HPROF_OK);
            ck_assert_int_eq(hprof_heap_save_index(heap), HPROF_OK);
            ck_assert_int_eq(hprof_heap_index_info(heap)->created, !run);
        }
        for (int part = HP_PART_SCAN + 1; part < HP_PART_COUNT; part++)
            ck_assert_ptr_null(hp_part_view(heaps[1], part));
        ck_assert_str_eq(owners[1].name, owners[0].name);
        ck_assert_uint_eq(owners[1].bytes, owners[0].bytes);
        ck_assert_uint_eq(sums[1], sums[0]);
        hprof_heap_close(heaps[0]);
        hprof_heap_close(heaps[1]);
    }
END_TEST

START_TEST(an_answer_too_large_to_record_is_still_whole)
    {
        write_dump(12, 3000, MODEL_ADDRESSES, 4096);
        uint64_t sums[3] = {0};
        for (int run = 0; run < 3; run++) {
            struct hprof_heap *heap = open_with((struct hprof_heap_options){
                .no_index = !run, .index_threshold = 1, .memory = 16000, .index_dir = folder});
            ck_assert_int_eq(hprof_heap_tree(heap, NULL, count_branch, &sums[run]), HPROF_OK);
            ck_assert_ptr_nonnull(hp_part_view(heap, HP_PART_DOMINATORS));
            ck_assert_int_eq(hprof_heap_save_index(heap), HPROF_OK);
            ck_assert_uint_eq(sums[run], sums[0]);
            hprof_heap_close(heap);
        }
    }
END_TEST

START_TEST(other_options_do_not_share_an_index)
    {
        struct hprof_vm_layout vm = {sizeof vm, .alignment = 64};
        write_dump(2, 3000, MODEL_ADDRESSES, 4096);
        uint64_t plain = digest_with(INDEXED, NULL), mat = DIGEST(.edges = HPROF_EDGES_MAT);
        ck_assert_uint_ne(plain, mat);
        ck_assert_uint_eq(DIGEST(.index_threshold = 1, .edges = HPROF_EDGES_MAT), mat);
        unsigned phases;
        ck_assert_uint_eq(digest_with(INDEXED, &phases), plain);
        ck_assert_uint_eq(phases, 0);
        ck_assert_uint_eq(DIGEST(.index_threshold = 1, .layout = &vm), DIGEST(.layout = &vm));
    }
END_TEST

START_TEST(a_dump_that_changed_within_its_size_and_time_is_noticed)
    {
        struct stat status;
        struct model model = model_make(3, 500, MODEL_ADDRESSES);
        write_dump(3, 500, MODEL_ADDRESSES, 4096);
        uint64_t before = digest_with(INDEXED, NULL);
        ck_assert_int_eq(stat(dump, &status), 0);
        for (int i = MODEL_CLASSES; i < model.count; i++)
            model.nodes[i].targets[0] = MODEL_NULL;
        model_write(&model, dump, 4096);
        free(model.nodes);
        ck_assert_int_eq(
            utimensat(AT_FDCWD, dump, (struct timespec[]){status.st_atim, status.st_mtim}, 0), 0);
        ck_assert_uint_ne(DIGEST(0), before);
        ck_assert_uint_eq(digest_with(INDEXED, NULL), DIGEST(0));
    }
END_TEST

START_TEST(a_cut_or_corrupted_index_is_rebuilt)
    {
        uint64_t random = 4;
        unsigned phases;
        write_dump(4, 3000, MODEL_ADDRESSES, 4096);
        uint64_t expected = digest_with(INDEXED, NULL);
        for (int round = 0; round < 60; round++) {
            int fd = open(index_path(), O_RDWR);
            uint64_t at = random_below(&random, lseek(fd, 0, SEEK_END)),
                     noise = random_next(&random);
            /* Sections begin at multiples of 64, and the gaps between them mean nothing. */
            if (round % 6)
                ck_assert_int_eq(pwrite(fd, &noise, 8, round % 2 ? at : at & ~63ull), 8);
            else
                ck_assert_int_eq(ftruncate(fd, at), 0);
            close(fd);
            ck_assert_uint_eq(digest_with(INDEXED, NULL), expected);
            ck_assert_uint_eq(digest_with(INDEXED, &phases), expected);
            ck_assert_uint_eq(phases, 0);
        }
    }
END_TEST

START_TEST(a_folder_that_refuses_leads_to_the_cache)
    {
        unsigned phases;
        write_dump(5, 300, MODEL_ADDRESSES, 4096);
        /* The superuser may write anywhere, so the child becomes another. */
        ck_assert_int_eq(chmod(scratch_path(""), 0777) | chmod(folder, 0555) | chmod(dump, 0444),
                         0);
        pid_t child = fork();
        if (!child) {
            setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
            bool ok = (geteuid() || !setuid(65534)) &&
                      digest_with(INDEXED, NULL) == digest_with(INDEXED, &phases) && !phases;
            _exit(!ok);
        }
        int status;
        waitpid(child, &status, 0);
        ck_assert_int_eq(chmod(scratch_path(""), 0700) | chmod(folder, 0700), 0);
        ck_assert_int_eq(status, 0);
        ck_assert_uint_eq(files_in(folder), 1);
        ck_assert_uint_eq(files_in(scratch_path("cache/libhprof")), 1);
    }
END_TEST

START_TEST(no_room_harms_neither_the_heap_nor_the_older_index)
    {
        struct rlimit usual;
        unsigned phases;
        write_dump(6, 3000, MODEL_ADDRESSES, 4096);
        uint64_t expected = digest_with(INDEXED, NULL);
        struct hprof_heap *heap =
            open_with((struct hprof_heap_options){.index_threshold = 1, .edges = HPROF_EDGES_MAT});
        uint64_t other = heap_digest(heap);
        getrlimit(RLIMIT_FSIZE, &usual);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, usual.rlim_max});
        enum hprof_status status = hprof_heap_save_index(heap);
        setrlimit(RLIMIT_FSIZE, &usual);
        ck_assert_int_eq(status, HPROF_ERROR_SYSTEM);
        ck_assert_uint_eq(heap_digest(heap), other);
        hprof_heap_close(heap);
        ck_assert_uint_eq(digest_with(INDEXED, &phases), expected);
        ck_assert_uint_eq(phases, 0);
        ck_assert_uint_eq(files_in(folder), 2);
    }
END_TEST

static bool die_at_zero(void *calls, const char *phase, uint64_t done, uint64_t total)
{
    (void)phase, (void)done, (void)total;
    return --*(int *)calls || raise(SIGKILL);
}

START_TEST(runs_that_race_or_are_killed_leave_things_sound)
    {
        write_dump(7, 3000, MODEL_ADDRESSES, 4096);
        uint64_t expected = DIGEST(0);
        int killed = 0, finished = 0;
        for (int calls = 1; !finished; calls++) {
            unlink(index_path());
            for (int racer = 0; racer < 2; racer++) {
                if (fork())
                    continue;
                struct hprof_heap *heap =
                    open_with((struct hprof_heap_options){.threads = 1,
                                                          .index_threshold = 1,
                                                          .progress = racer ? die_at_zero : NULL,
                                                          .progress_context = &calls,
                                                          .edges = racer});
                heap_digest(heap);
                _exit(hprof_heap_save_index(heap) ? 1 : racer * 2);
            }
            for (int status; wait(&status) > 0;) {
                killed += WIFSIGNALED(status);
                finished += WIFEXITED(status) && WEXITSTATUS(status) == 2;
                ck_assert(WIFSIGNALED(status) || WEXITSTATUS(status) != 1);
            }
            ck_assert_uint_eq(digest_with(INDEXED, NULL), expected);
            ck_assert_uint_eq(files_in(folder), 2);
        }
        ck_assert_int_gt(killed, 10);
    }
END_TEST

static bool cancel_at_zero(void *calls, const char *phase, uint64_t done, uint64_t total)
{
    (void)phase, (void)done, (void)total;
    return --*(int *)calls;
}

START_TEST(a_cancelled_query_can_be_asked_again)
    {
        write_dump(8, 3000, MODEL_ADDRESSES, 4096);
        uint64_t expected = DIGEST(0);
        int cancelled = 0;
        for (int first = 1, calls = 0; calls <= 0; first++) {
            struct hprof_error error = {0};
            const struct hprof_reachability *totals;
            struct hprof_heap_options options = {sizeof options, .progress = cancel_at_zero,
                                                 .progress_context = &calls};
            calls = first;
            struct hprof_heap *heap = hprof_heap_open(dump, &options, &error);
            enum hprof_status status = heap ? hprof_heap_reachability(heap, &totals) : error.status;
            ck_assert_int_eq(status, calls > 0 ? HPROF_OK : HPROF_ERROR_CANCELLED);
            cancelled += heap && status;
            if (heap && status)
                ck_assert_uint_eq(heap_digest(heap), expected);
            hprof_heap_close(heap);
        }
        ck_assert_int_gt(cancelled, 3);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, threads_and_memory_change_nothing, 0, MODEL_ID_KINDS);
    tcase_add_loop_test(tests, an_index_spares_all_work, 0, MODEL_ID_KINDS);
    tcase_add_test(tests, a_heap_answers_on_after_saving_its_index);
    tcase_add_loop_test(tests, saved_side_edges_give_the_referrers_without_the_graph, 0, 6);
    tcase_add_test(tests, an_unpacked_dump_is_kept_in_the_index_of_its_archive);
    tcase_add_test(tests, a_limit_gives_the_head_of_the_whole_list);
    tcase_add_test(tests, a_saved_answer_needs_no_part);
    tcase_add_test(tests, an_answer_too_large_to_record_is_still_whole);
    tcase_add_test(tests, other_options_do_not_share_an_index);
    tcase_add_test(tests, a_dump_that_changed_within_its_size_and_time_is_noticed);
    tcase_add_test(tests, a_cut_or_corrupted_index_is_rebuilt);
    tcase_add_test(tests, a_folder_that_refuses_leads_to_the_cache);
    tcase_add_test(tests, no_room_harms_neither_the_heap_nor_the_older_index);
    tcase_add_test(tests, runs_that_race_or_are_killed_leave_things_sound);
    tcase_add_test(tests, a_cancelled_query_can_be_asked_again);
}
