/* The index file grows by appending, stays within bounds, and is trusted only while it is sealed.
 */
#include "store/index_writer.h"
#include "support/harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define KEY 7
#define LARGE (1 << 20)

static char path[4096];
static struct hprof_error error;
static struct hp_work work;

static void begin(void)
{
    static unsigned serial;
    snprintf(path, sizeof path, "%s-%d-%u", scratch_path("index"), getpid(), serial++);
    hp_work_init(&work, 2, NULL, NULL, &error);
}

static void save_to(const struct hp_index_file *old, struct hp_new_section *section)
{
    struct hp_store store = {0};
    struct hp_index_update update = {
        path, KEY, old, {section, section ? 1 : 0, 1}, .store = &store, .work = &work};
    ck_assert_msg(hp_index_file_save(&update), "%s", error.message);
}

/* Each byte of a section is its tag. */
static void add(uint64_t tag, size_t bytes, bool is_expendable)
{
    struct hp_array array = hp_array_adopt(memset(malloc(bytes), (int)tag, bytes), bytes);
    save_to(&(struct hp_index_file){0},
            &(struct hp_new_section){{tag, 1}, &array, .is_expendable = is_expendable});
    free(array.data);
}

static bool lends(struct hp_index_file *file, uint64_t tag)
{
    struct hp_array array;
    if (!hp_index_file_borrow(file, (struct hp_section_name){tag, 1}, &work, &array))
        return false;
    for (uint64_t i = 0; i < array.bytes; i++)
        if (((uint8_t *)array.data)[i] != (uint8_t)tag)
            ck_abort_msg("a section has a wrong byte");
    return true;
}

static struct hp_index_file open_file(void)
{
    struct hp_index_file file;
    ck_assert(hp_index_file_open(&file, path, KEY));
    return file;
}

START_TEST(adding_leaves_the_other_sections_where_they_are)
    {
        begin();
        add(1, LARGE, false);
        struct hp_index_file before = open_file();
        add(2, 100, false);
        add(3, LARGE, false);
        struct hp_index_file after = open_file();
        ck_assert_uint_eq(after.status.st_ino, before.status.st_ino);
        ck_assert_uint_eq(hp_index_file_find(&after, 1)->offset, before.sections[0].offset);
        ck_assert(lends(&before, 1) && !lends(&before, 2));
        ck_assert(lends(&after, 1) && lends(&after, 2) && lends(&after, 3));
        hp_index_file_close(&before);
        hp_index_file_close(&after);
    }
END_TEST

START_TEST(dead_bytes_and_old_answers_do_not_pile_up)
    {
        begin();
        add(1, 100, false);
        struct hp_index_file first = open_file();
        for (int round = 0; round < 20; round++)
            add(2, LARGE, false);
        for (uint64_t tag = 1000; tag < 1400; tag++)
            add(tag, 10, true);
        struct hp_index_file file = open_file();
        ck_assert_uint_lt(file.length, 6 << 20);
        ck_assert(lends(&file, 1) && lends(&file, 2) && lends(&file, 1399) && lends(&file, 1200));
        ck_assert(!lends(&file, 1000));
        ck_assert(lends(&first, 1));
        hp_index_file_close(&first);
        hp_index_file_close(&file);
    }
END_TEST

static void corrupt(uint64_t tag, bool restores_time)
{
    struct hp_index_file file = open_file();
    int fd = open(path, O_WRONLY);
    ck_assert_int_eq(pwrite(fd, "x", 1, hp_index_file_find(&file, tag)->offset + LARGE / 2), 1);
    if (restores_time) {
        usleep(100000);
        ck_assert(!futimens(fd, (struct timespec[]){file.status.st_atim, file.status.st_mtim}));
    }
    close(fd);
    hp_index_file_close(&file);
}

START_TEST(a_change_breaks_the_seal_and_a_new_seal_does_not_hide_it)
    {
        begin();
        add(1, LARGE, false);
        add(2, LARGE, false);
        corrupt(2, _i);
        struct hp_index_file file = open_file();
        ck_assert(lends(&file, 1) && file.has_new_checks);
        save_to(&file, NULL);
        hp_index_file_close(&file);
        add(3, 100, false);
        file = open_file();
        ck_assert(!lends(&file, 2));
        hp_index_file_close(&file);
    }
END_TEST

START_TEST(a_seal_holds_for_one_file_until_a_restart)
    {
        begin();
        struct hp_index_header header = {.key = KEY};
        struct stat status;
        int fd = open(path, O_RDWR | O_CREAT, 0600);
        ck_assert(hp_index_header_write(fd, &header) && !fstat(fd, &status));
        close(fd);
        /* A busy machine may have kept us waiting between reading the clock and setting the time.
         */
        status.st_ctim = status.st_mtim;
        ck_assert(hp_seal_holds(&header.seal, &status));
        struct hp_seal of_copy = header.seal, of_last_boot = header.seal;
        of_copy.inode++;
        of_last_boot.boot_time -= 5000000000;
        ck_assert(!hp_seal_holds(&of_copy, &status) && !hp_seal_holds(&of_last_boot, &status));
    }
END_TEST

START_TEST(a_sealed_section_is_not_hashed_again)
    {
        begin();
        add(1, LARGE, false);
        ck_assert(!utimensat(AT_FDCWD, path, NULL, 0));
        /* The first round renews the seal. A busy machine may take too long, and need another. */
        bool was_hashed = true;
        for (int round = 0; was_hashed && round < 20; round++) {
            struct hp_index_file file = open_file();
            ck_assert(lends(&file, 1));
            was_hashed = file.has_new_checks;
            ck_assert(was_hashed || round > 0);
            save_to(&file, NULL);
            hp_index_file_close(&file);
        }
        ck_assert(!was_hashed);
    }
END_TEST

START_TEST(what_a_killed_run_appended_does_no_harm)
    {
        begin();
        add(1, LARGE, false);
        ck_assert_int_eq(truncate(path, 30 << 20), 0);
        add(2, 100, false);
        struct hp_index_file file = open_file();
        ck_assert(lends(&file, 1) && lends(&file, 2));
        ck_assert_int_lt(file.status.st_size, 2 << 20);
        hp_index_file_close(&file);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, adding_leaves_the_other_sections_where_they_are);
    tcase_add_test(tests, dead_bytes_and_old_answers_do_not_pile_up);
    tcase_add_loop_test(tests, a_change_breaks_the_seal_and_a_new_seal_does_not_hide_it, 0, 2);
    tcase_add_test(tests, a_seal_holds_for_one_file_until_a_restart);
    tcase_add_test(tests, a_sealed_section_is_not_hashed_again);
    tcase_add_test(tests, what_a_killed_run_appended_does_no_harm);
}
