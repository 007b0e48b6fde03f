/*
 * Runs every command on many variants of one dump. sweep_test.py describes each sweep.
 *
 *     sweep cuts FILE OPTIONS
 *     sweep corruptions FILE OPTIONS COUNT
 *     sweep faults FILE OPTIONS [INDEX]
 *
 * Standard error must be a file. It is emptied before each run, so after a failure it holds the run
 * at fault, its messages and the sanitizer's. After a success it holds the number of runs.
 */
#include "base/bytes.h"
#include "base/system.h"
#include "fuzz/commands.h"

#include <limits.h>
#include <sys/stat.h>

#define ID 0x1100
#define HANG_SECONDS 120

struct sweep {
    const char *file, *options;
    uint8_t *bytes;
    size_t length;
    unsigned long runs;
};

struct outcome {
    int status;
    uint64_t answer;
    bool complained;
};

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "sweep: %s\n", complaint);
    _exit(EXIT_FAILURE);
}

static void empty_log(void)
{
    require(!ftruncate(STDERR_FILENO, 0) && !lseek(STDERR_FILENO, 0, SEEK_SET), "no log");
}

static int lowest_free_descriptor(void)
{
    int fd = dup(STDERR_FILENO);
    close(fd);
    return fd;
}

static struct outcome run(struct sweep *sweep, size_t command, const char *file, size_t variant)
{
    empty_log();
    int logged = fprintf(stderr, "variant %zu: %s\n", variant, command_lines[command]);
    int descriptor = lowest_free_descriptor();
    alarm(HANG_SECONDS);
    int status = run_command(command_lines[command], file, ID, sweep->options);
    struct outcome outcome = {status, hash_output(), lseek(STDERR_FILENO, 0, SEEK_CUR) > logged};
    sweep->runs++;
    require(status == 0 || status == 1 || status == 3, "an exit status that is not documented");
    require(!status || outcome.complained, "a failure without a message");
    require(lowest_free_descriptor() == descriptor, "a descriptor leaked");
    return outcome;
}

static void sweep_cuts(struct sweep *sweep)
{
    for (size_t length = 0; length <= sweep->length; length++) {
        const char *file = as_file(sweep->bytes, length);
        for (size_t command = 0; command < command_line_count; command++)
            require(!run(sweep, command, file, length).status == (length == sweep->length),
                    "only the whole file may give exit status 0, and it must");
    }
}

/* Returns the new length. Words copied from elsewhere make ids and lengths that are nearly right.
 */
static size_t corrupt(uint8_t *bytes, size_t length, unsigned *seed)
{
    size_t at = (size_t)rand_r(seed) % length, from = (size_t)rand_r(seed) % length;
    size_t run = hp_min(1u << rand_r(seed) % 6, length - hp_max(at, from));
    switch (rand_r(seed) % 6) {
    case 0:
        memset(bytes + at, rand_r(seed) % 2 ? 0xff : 0, run);
        return length;
    case 1:
        memmove(bytes + at, bytes + from, run);
        return length;
    case 2:
        memmove(bytes + at, bytes + at + run, length - at - run);
        return length - run;
    case 3:
        bytes[at] = (uint8_t)rand_r(seed);
        return length;
    default:
        bytes[at] ^= 1u << rand_r(seed) % 8;
        return length;
    }
}

static void sweep_corruptions(struct sweep *sweep, unsigned long count)
{
    uint8_t *copy = malloc(sweep->length);
    require(copy, "out of memory");
    for (unsigned variant = 0; variant < count; variant++) {
        unsigned seed = variant;
        size_t length = sweep->length;
        memcpy(copy, sweep->bytes, length);
        for (unsigned changes = 0; changes <= variant % 4; changes++)
            length = corrupt(copy, length, &seed);
        const char *file = as_file(copy, length);
        for (size_t command = 0; command < command_line_count; command++)
            run(sweep, command, file, variant);
    }
    free(copy);
}

#ifndef HPROF_FAULTS
#define hp_fault_arm(nth, short_writes) (require(false, "built without the injector"), 0ul)
#endif

/* Each run begins with the index as it was at the start: absent, or these bytes. */
struct index {
    const char *path;
    uint8_t *bytes;
    size_t length;
};

static void restore_index(const struct index *index)
{
    if (index->bytes)
        write_file(index->path, index->bytes, index->length);
    else if (index->path)
        unlink(index->path);
}

static void check_index(const struct index *index)
{
    char staged[PATH_MAX];
    struct stat status = {0};
    snprintf(staged, sizeof staged, "%s.new", index->path);
    require(access(staged, F_OK), "a partial file is left");
    require(!index->bytes ||
                (!stat(index->path, &status) && (size_t)status.st_size >= index->length),
            "the old index is harmed");
}

static bool same(struct outcome a, struct outcome b)
{
    return a.status == b.status && a.answer == b.answer;
}

static void fail_each_call(struct sweep *sweep, size_t command, const struct index *index)
{
    restore_index(index);
    (void)hp_fault_arm(0, false);
    struct outcome right = run(sweep, command, sweep->file, 0);
    require(right.status != 1, "no answer even without a fault");
    for (unsigned long nth = 1, calls = hp_fault_arm(0, false); nth <= calls; nth++) {
        restore_index(index);
        (void)hp_fault_arm(nth, nth % 2);
        struct outcome outcome = run(sweep, command, sweep->file, nth);
        (void)hp_fault_arm(0, false);
        require(outcome.status == 1 || same(outcome, right), "a wrong answer");
        if (!index->path || outcome.status == 1)
            continue;
        check_index(index);
        require(same(run(sweep, command, sweep->file, nth), right), "a wrong answer next time");
    }
}

static void sweep_faults(struct sweep *sweep, const char *index_path)
{
    struct index index = {.path = index_path};
    if (index_path && !access(index_path, F_OK))
        index.bytes = read_file(index_path, &index.length);
    for (size_t command = 0; command < command_line_count; command++)
        fail_each_call(sweep, command, &index);
    free(index.bytes);
}

int main(int argc, char **argv)
{
    require(argc >= 4, "too few arguments");
    struct sweep sweep = {.file = argv[2], .options = argv[3]};
    sweep.bytes = read_file(sweep.file, &sweep.length);
    capture_output();
    if (!strcmp(argv[1], "cuts"))
        sweep_cuts(&sweep);
    else if (!strcmp(argv[1], "faults"))
        sweep_faults(&sweep, argv[4]);
    else
        sweep_corruptions(&sweep, argv[4] ? strtoul(argv[4], NULL, 10) : 0);
    free(sweep.bytes);
    empty_log();
    fprintf(stderr, "%lu\n", sweep.runs);
    return EXIT_SUCCESS;
}
