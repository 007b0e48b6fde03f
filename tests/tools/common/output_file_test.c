#include "base/system.h"
#include "common/cleanup.h"
#include "common/memory.h"
#include "common/output_file.h"
#include "support/harness.h"

#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

static char folder[PATH_MAX - 8], path[PATH_MAX];

static void make_folder(void)
{
    snprintf(folder, sizeof folder, "%s", scratch_path("XXXXXX"));
    ck_assert(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/out", folder);
}

static int files_in_folder(void)
{
    DIR *listing = opendir(folder);
    ck_assert(listing);
    int count = -2;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static const char *contents(int fd)
{
    static char text[16];
    memset(text, 0, sizeof text);
    if (fd < 0 || read(fd, text, sizeof text - 1) < 0)
        return "no file";
    close(fd);
    return text;
}

static const char *published(void)
{
    return contents(open(path, O_RDONLY));
}

static bool save(const char *text, bool replace)
{
    struct output_file file;
    bool saved = output_file_open(&file, path, replace) &&
                 output_file_write(&file, text, strlen(text)) && output_file_publish(&file);
    output_file_discard(&file);
    return saved;
}

START_TEST(a_file_is_private_and_replaced_only_on_request)
    {
        struct stat status;
        umask(0);
        ck_assert(save("old", false));
        ck_assert(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);
        ck_assert(!save("new", false));
        ck_assert_str_eq(published(), "old");
        ck_assert(save("new", true));
        ck_assert_str_eq(published(), "new");
        ck_assert_int_eq(files_in_folder(), 1);
    }
END_TEST

START_TEST(a_file_that_appears_meanwhile_is_kept)
    {
        struct output_file file;
        ck_assert(output_file_open(&file, path, false));
        ck_assert(save("theirs", false));
        ck_assert(!output_file_publish(&file));
        ck_assert_str_eq(published(), "theirs");
        ck_assert_int_eq(files_in_folder(), 1);
    }
END_TEST

START_TEST(a_fifo_is_written_and_not_replaced)
    {
        ck_assert_int_eq(mkfifo(path, 0600), 0);
        int reader = open(path, O_RDONLY | O_NONBLOCK);
        ck_assert(save("through", false));
        ck_assert_str_eq(contents(reader), "through");
    }
END_TEST

START_TEST(folders_are_refused)
    {
        struct output_file file;
        ck_assert(!output_file_open(&file, folder, true));
        ck_assert(!output_file_open(&file, scratch_path("missing/out"), false));
    }
END_TEST

START_TEST(an_interrupt_leaves_nothing)
    {
        pid_t child = fork();
        if (!child) {
            struct output_file file;
            signal(SIGINT, SIG_DFL);
            handle_signals();
#ifdef HPROF_FAULTS
            hp_fault_arm(2, false); /* The file system has no unnamed files. */
#endif
            if (output_file_open(&file, path, false) && output_file_write(&file, "part", 4))
                raise(SIGINT);
            _exit(1);
        }
        int status;
        waitpid(child, &status, 0);
        ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
        ck_assert_int_eq(files_in_folder(), 0);
    }
END_TEST

START_TEST(running_out_of_memory_leaves_nothing)
    {
        pid_t child = fork();
        if (!child) {
            struct output_file file;
#ifdef HPROF_FAULTS
            hp_fault_arm(2, false); /* The file system has no unnamed files. */
#endif
            if (output_file_open(&file, path, false) && output_file_write(&file, "part", 4))
                exit_out_of_memory();
            _exit(0);
        }
        int status;
        waitpid(child, &status, 0);
        ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 1);
        ck_assert_int_eq(files_in_folder(), 0);
    }
END_TEST

#ifdef HPROF_FAULTS
START_TEST(every_fault_leaves_the_old_or_the_new_file)
    {
        bool replace = _i;
        for (unsigned long nth = 1, calls = 1; nth <= calls + 1; nth++) {
            unlink(path);
            ck_assert(!replace || save("old", false));
            hp_fault_arm(nth, false);
            bool saved = save("new", replace);
            calls = hp_fault_arm(0, false);
            ck_assert_str_eq(published(), saved ? "new" : replace ? "old" : "no file");
            ck_assert_int_eq(files_in_folder(), saved || replace);
        }
    }
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_folder, NULL);
    tcase_add_test(tests, a_file_is_private_and_replaced_only_on_request);
    tcase_add_test(tests, a_file_that_appears_meanwhile_is_kept);
    tcase_add_test(tests, a_fifo_is_written_and_not_replaced);
    tcase_add_test(tests, folders_are_refused);
    tcase_add_test(tests, an_interrupt_leaves_nothing);
    tcase_add_test(tests, running_out_of_memory_leaves_nothing);
#ifdef HPROF_FAULTS
    tcase_add_loop_test(tests, every_fault_leaves_the_old_or_the_new_file, 0, 2);
#endif
}
