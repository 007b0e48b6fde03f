/* Tests pipes, signals, gzip, and every way in which output can fail. */
#include "base/system.h"
#include "writer/dump.h"

#include <hprof/writer/gzip.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <zlib.h>

#define BLOCK (1 << 20)

static char buffer[100000];
static const struct hprof_writer_options fixed_time = {.size = sizeof fixed_time, .time_ms = 1};

/* Writes about 2.3 MB, in small records and in large ones of both kinds. */
static enum hprof_status write_heap(struct hprof_writer *writer)
{
    static uint64_t numbers[100000];
    for (size_t i = 0; i < HP_COUNT(numbers); i++)
        numbers[i] = i * i;
    for (uint64_t i = 0; i < 20000; i++)
        hprof_write_object_array(writer, NULL, 64 + 32 * i, numbers + i, i % 4);
    hprof_write_primitive_array(writer, HPROF_TYPE_LONG, 8, numbers, HP_COUNT(numbers));
    hprof_write_primitive_array(writer, HPROF_TYPE_BYTE, 16, numbers, sizeof numbers);
    return hprof_writer_finish(writer);
}

static struct hprof_writer *to_fd(int fd)
{
    return hprof_writer_open_fd(fd, buffer, sizeof buffer, &fixed_time);
}

static void expect_the_heap(struct dump *dump)
{
    struct dump plain;
    ck_assert_int_eq(write_heap(dump_open(&plain, sizeof buffer, OPTIONS(0))), HPROF_OK);
    ck_assert_uint_eq(dump->length, plain.length);
    ck_assert_mem_eq(dump->bytes, plain.bytes, plain.length);
    dump_close(&plain);
    dump_close(dump);
}

static struct dump read_all(int fd, unsigned pause_us)
{
    struct dump dump = {0};
    char piece[30000];
    for (ssize_t length; (length = read(fd, piece, sizeof piece)) > 0; usleep(pause_us))
        dump_append(&dump, piece, length);
    close(fd);
    return dump;
}

static void interrupt(int signal)
{
    (void)signal;
}

/* A slow reader and a fast timer cause short writes and EINTR, or else EAGAIN. */
START_TEST(a_pipe_gets_every_byte)
    {
        int ends[2], status;
        ck_assert_int_eq(pipe(ends), 0);
        pid_t child = fork();
        if (!child) {
            fcntl(ends[1], F_SETFL, _i ? O_NONBLOCK : 0);
            sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
            errno = EDOM;
            _exit(write_heap(to_fd(ends[1])) != HPROF_OK || errno != EDOM);
        }
        close(ends[1]);
        struct dump dump = read_all(ends[0], 1000);
        ck_assert(waitpid(child, &status, 0) == child && status == 0);
        expect_the_heap(&dump);
    }
END_TEST

static int scratch_file(void)
{
    return open(scratch_path("dump"), O_RDWR | O_CREAT | O_TRUNC, 0600);
}

static struct dump read_back(int fd)
{
    lseek(fd, 0, SEEK_SET);
    return read_all(fd, 0);
}

static volatile sig_atomic_t handler_fd, handler_status = -1;

static void dump_from_handler(int signal)
{
    (void)signal;
    handler_status = write_heap(to_fd(handler_fd));
}

START_TEST(a_signal_handler_can_dump)
    {
        static char stack[64 << 10];
        stack_t usual;
        handler_fd = scratch_file();
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &usual);
        sigaction(SIGUSR1,
                  &(struct sigaction){.sa_handler = dump_from_handler, .sa_flags = SA_ONSTACK},
                  NULL);
        raise(SIGUSR1);
        sigaltstack(&usual, NULL);
        ck_assert_int_eq(handler_status, HPROF_OK);
        struct dump dump = read_back(handler_fd);
        expect_the_heap(&dump);
    }
END_TEST

START_TEST(a_full_disk_is_named)
    {
        struct hprof_writer *writer = to_fd(open("/dev/full", O_WRONLY));
        ck_assert_int_eq(write_heap(writer), HPROF_ERROR_SYSTEM);
        ck_assert_int_eq(hprof_writer_error(writer)->system_error, ENOSPC);
        ck_assert_str_eq(hprof_writer_error(writer)->message,
                         "cannot write the dump: No space left on device");
    }
END_TEST

static int fail_nth(void *countdown, const void *data, size_t length)
{
    (void)data, (void)length;
    ck_assert_int_gt(*(int *)countdown, 0);
    return --*(int *)countdown ? 0 : EIO;
}

START_TEST(a_sink_that_failed_is_not_called_again)
    {
        int nth = 1;
        for (int countdown = 0; !countdown; nth++) {
            countdown = nth;
            enum hprof_status status =
                write_heap(hprof_writer_open(fail_nth, &countdown, buffer, sizeof buffer, NULL));
            ck_assert_int_eq(status, countdown ? HPROF_OK : HPROF_ERROR_SYSTEM);
        }
        ck_assert_int_gt(nth, 15);
    }
END_TEST

/* Inflates member by member, each of which must be one block. */
static struct dump inflate_members(struct dump *packed)
{
    static uint8_t block[BLOCK];
    struct dump plain = {0};
    z_stream stream = {.next_in = packed->bytes, .avail_in = packed->length};
    ck_assert_str_eq((char *)packed->bytes + 10, "HPROF BLOCKSIZE=1048576");
    inflateInit2(&stream, 31);
    while (stream.avail_in) {
        stream.next_out = block;
        stream.avail_out = BLOCK;
        ck_assert_int_eq(inflate(&stream, Z_FINISH), Z_STREAM_END);
        dump_append(&plain, block, BLOCK - stream.avail_out);
        inflateReset(&stream);
    }
    inflateEnd(&stream);
    dump_close(packed);
    return plain;
}

static bool write_gzipped(int fd, unsigned threads)
{
    struct hprof_error error = {0};
    struct hprof_gzip_options options = {.size = sizeof options, .threads = threads};
    struct hprof_gzip *gzip = hprof_gzip_open_fd(fd, &options, &error);
    ck_assert_int_eq(error.status, gzip ? HPROF_OK : HPROF_ERROR_MEMORY);
    enum hprof_status status =
        write_heap(hprof_writer_open(hprof_gzip_write, gzip, buffer, sizeof buffer, &fixed_time));
    return !hprof_gzip_close(gzip) && status == HPROF_OK;
}

START_TEST(gzip_is_in_blocks_whatever_the_threads)
    {
        unsigned threads[] = {0, 2, HPROF_ALL_CORES, 1000};
        struct dump packed[HP_COUNT(threads)];
        for (size_t i = 0; i < HP_COUNT(threads); i++) {
            int fd = scratch_file();
            ck_assert(write_gzipped(fd, threads[i]));
            packed[i] = read_back(fd);
            ck_assert_uint_eq(packed[i].length, packed->length);
            ck_assert_mem_eq(packed[i].bytes, packed->bytes, packed->length);
            if (i)
                dump_close(&packed[i]);
        }
        struct dump plain = inflate_members(packed);
        expect_the_heap(&plain);
    }
END_TEST

START_TEST(gzip_takes_noise_of_any_length)
    {
        size_t lengths[] = {0, BLOCK, 9 * BLOCK + 8};
        uint64_t seed = 1, *noise = malloc(lengths[_i] + 1);
        for (size_t i = 0; i < lengths[_i] / 8; i++)
            noise[i] = random_next(&seed);
        struct dump packed = {0};
        struct hprof_gzip_options options = {.size = sizeof options, .threads = 2};
        struct hprof_gzip *gzip = hprof_gzip_open(dump_append, &packed, &options, NULL);
        ck_assert_int_eq(hprof_gzip_write(gzip, noise, lengths[_i]), 0);
        ck_assert_int_eq(hprof_gzip_close(gzip), 0);
        struct dump plain = inflate_members(&packed);
        ck_assert_uint_eq(plain.length, lengths[_i]);
        ck_assert(!plain.length || !memcmp(plain.bytes, noise, plain.length));
        dump_close(&plain);
        free(noise);
    }
END_TEST

#ifdef HPROF_FAULTS
START_TEST(each_fault_gives_the_dump_or_an_error)
    {
        bool gzipped = _i == 2, short_writes = _i == 1;
        unsigned long nth = 1, failures = 0;
        for (unsigned long calls = 1; nth <= calls + 1; nth += short_writes ? 7 : 1) {
            int fd = scratch_file();
            hp_fault_arm(nth, short_writes);
            bool written = gzipped ? write_gzipped(fd, 2) : write_heap(to_fd(fd)) == HPROF_OK;
            calls = hp_fault_arm(0, false) + (written ? 0 : 8);
            struct dump dump = read_back(fd);
            failures += !written;
            if (written) {
                dump = gzipped ? inflate_members(&dump) : dump;
                expect_the_heap(&dump);
            } else {
                ck_assert(!dump_has_end(&dump));
                dump_close(&dump);
            }
        }
        ck_assert_uint_gt(failures, 5);
    }
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_pipe_gets_every_byte, 0, 2);
    tcase_add_test(tests, a_signal_handler_can_dump);
    tcase_add_test(tests, a_full_disk_is_named);
    tcase_add_test(tests, a_sink_that_failed_is_not_called_again);
    tcase_add_test(tests, gzip_is_in_blocks_whatever_the_threads);
    tcase_add_loop_test(tests, gzip_takes_noise_of_any_length, 0, 3);
#ifdef HPROF_FAULTS
    tcase_add_loop_test(tests, each_fault_gives_the_dump_or_an_error, 0, 3);
#endif
}
