/*
 * The writer's speed: small instances into a sink that discards them, then small instances and
 * large arrays into a file, each beside a plain write of as many bytes.
 *
 * usage: writer_bench FOLDER [RUNS]
 */
#include <err.h>
#include <fcntl.h>
#include <hprof/writer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MOST_RUNS 5
#define NODES (1 << 20)
#define PASSES 10
#define ARRAY_BYTES (8 << 20)
#define ARRAYS 8 /* different ones, so that they do not sit in the cache */
#define BUFFER_BYTES (256 << 10)

struct node {
    struct node *left, *right;
    int64_t key;
    int32_t height;
};

typedef void workload_fn(struct hprof_writer *writer, enum hprof_type type);

static int runs = MOST_RUNS;
static struct node nodes[NODES];
static char arrays[ARRAYS][ARRAY_BYTES], buffer[BUFFER_BYTES];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, runs, sizeof *values, compare);
    return values[runs / 2];
}

static void finish(struct hprof_writer *writer)
{
    if (hprof_writer_finish(writer))
        errx(1, "%s", hprof_writer_error(writer)->message);
}

static void small_instances(struct hprof_writer *writer, enum hprof_type key_type)
{
    const struct hprof_field_spec fields[] = {HPROF_FIELD(struct node, left, HPROF_TYPE_OBJECT),
                                              HPROF_FIELD(struct node, right, HPROF_TYPE_OBJECT),
                                              HPROF_FIELD(struct node, key, key_type),
                                              HPROF_FIELD(struct node, height, HPROF_TYPE_INT)};
    struct hprof_class_spec spec = {
        .size = sizeof spec, .name = "Node", .instance_size = sizeof *nodes, HPROF_FIELDS(fields)};
    struct hprof_writer_class cls;
    hprof_write_class(writer, &cls, &spec);
    for (uint64_t i = 0; i < (uint64_t)PASSES * NODES; i++)
        hprof_write_instance(writer, &cls, (i + 1) * sizeof *nodes, &nodes[i % NODES]);
    finish(writer);
}

static void large_arrays(struct hprof_writer *writer, enum hprof_type type)
{
    unsigned width = type == HPROF_TYPE_BYTE ? 1 : type == HPROF_TYPE_INT ? 4 : 8;
    for (uint64_t i = 0; i < 8 * ARRAYS; i++)
        hprof_write_primitive_array(writer, type, (i + 1) * ARRAY_BYTES, arrays[i % ARRAYS],
                                    ARRAY_BYTES / width);
    finish(writer);
}

static int discard(void *context, const void *data, size_t length)
{
    (void)context, (void)data, (void)length;
    return 0;
}

static int new_file(const char *folder)
{
    int fd = open(folder, O_TMPFILE | O_WRONLY, 0600);
    if (fd < 0)
        err(1, "cannot create a file in %s", folder);
    return fd;
}

/* Writes `bytes` of the same arrays, a MiB at a time. */
static double plain_write(const char *folder, off_t bytes)
{
    int fd = new_file(folder);
    double start = now();
    for (off_t done = 0, piece = 1 << 20; done < bytes; done += piece) {
        piece = bytes - done < piece ? bytes - done : piece;
        if (write(fd, (char *)arrays + done % (off_t)sizeof arrays, (size_t)piece) != piece)
            err(1, "cannot write in %s", folder);
    }
    double seconds = now() - start;
    close(fd);
    return seconds;
}

static void to_file(const char *folder, const char *title, workload_fn *workload,
                    enum hprof_type type)
{
    double seconds[MOST_RUNS], ratios[MOST_RUNS];
    off_t bytes = 0;
    for (int run = 0; run < runs; run++) {
        int fd = new_file(folder);
        double start = now();
        workload(hprof_writer_open_fd(fd, buffer, sizeof buffer, NULL), type);
        seconds[run] = now() - start;
        bytes = lseek(fd, 0, SEEK_CUR);
        close(fd);
        ratios[run] = seconds[run] / plain_write(folder, bytes);
    }
    double ratio = median(ratios);
    printf("writer, %-15s to a file: %.2f times a plain write (%.2f to %.2f), %.0f MB/s\n", title,
           ratio, ratios[0], ratios[runs - 1], (double)bytes / 1e6 / median(seconds));
}

int main(int count, char **arguments)
{
    if (count == 3)
        runs = (int)strtol(arguments[2], NULL, 10);
    if (count < 2 || count > 3 || runs < 1 || runs > MOST_RUNS)
        errx(2, "usage: writer_bench FOLDER [RUNS], with at most %d runs", MOST_RUNS);
    for (int i = 0; i < NODES; i++)
        nodes[i] = (struct node){&nodes[i / 2], &nodes[i * 7 % NODES], i, i % 32};
    memset(arrays, 0x5a, sizeof arrays);

    double rates[MOST_RUNS];
    for (int run = 0; run < runs; run++) {
        double start = now();
        small_instances(hprof_writer_open(discard, NULL, buffer, sizeof buffer, NULL),
                        HPROF_TYPE_LONG);
        rates[run] = (double)PASSES * NODES / 1e6 / (now() - start);
    }
    double rate = median(rates);
    printf("writer, small instances discarded: %.0f million a second (%.0f to %.0f)\n", rate,
           rates[0], rates[runs - 1]);
    to_file(arguments[1], "small instances", small_instances, HPROF_TYPE_LONG);
    to_file(arguments[1], "byte arrays", large_arrays, HPROF_TYPE_BYTE);
    to_file(arguments[1], "int arrays", large_arrays, HPROF_TYPE_INT);
    to_file(arguments[1], "long arrays", large_arrays, HPROF_TYPE_LONG);
    return 0;
}
