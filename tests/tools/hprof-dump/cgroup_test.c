/* Memory limits, read from imitations of both versions of the cgroup file system. */
#include <hprof/base.h>
#include <stdio.h>
#include <sys/stat.h>

#include "hprof-dump/jvm/cgroup.h"
#include "support/harness.h"

static void put(const char *name, const char *text)
{
    FILE *file = fopen(scratch_path(name), "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static struct cgroup_memory read_memory(const char *membership, const char *root, const char *mount,
                                        const char *kind)
{
    char mounts[1024];
    snprintf(mounts, sizeof mounts,
             "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 22 0:26 %s %s rw shared:4 - %s\n", root,
             scratch_path(mount), kind);
    return cgroup_memory(span_of(membership), span_of(mounts));
}

START_TEST(version_2_takes_the_tightest_ancestor)
    {
        mkdir(scratch_path("two"), 0700);
        mkdir(scratch_path("two/pod"), 0700);
        mkdir(scratch_path("two/pod/app"), 0700);
        put("two/pod/memory.max", "1000\n");
        put("two/pod/memory.current", "900\n");
        put("two/pod/memory.stat",
            "anon 600\nfile 300\nshmem 250\ninactive_file 30\nactive_file 20\n");
        put("two/pod/app/memory.max", "max\n");
        struct cgroup_memory memory =
            read_memory("0::/pod/app\n", "/", "two", "cgroup2 cgroup2 rw");
        ck_assert_uint_eq(memory.limit, 1000);
        ck_assert_uint_eq(memory.headroom, 150);
        ck_assert_uint_eq(read_memory("0::/\n", "/", "two/pod", "cgroup2 none rw").limit, 1000);
        ck_assert_uint_eq(read_memory("0::/../other\n", "/", "two/pod", "cgroup2 none rw").limit,
                          HPROF_ABSENT);
    }
END_TEST

START_TEST(version_1_as_a_container_mounts_it)
    {
        static const char kind[] = "cgroup cgroup rw,memory";
        static const char membership[] = "5:cpu,cpuacct:/x\n4:memory:/docker/abc\n0::/\n";
        mkdir(scratch_path("one"), 0700);
        put("one/memory.limit_in_bytes", "4096\n");
        put("one/memory.usage_in_bytes", "5000\n");
        struct cgroup_memory memory = read_memory(membership, "/docker/abc", "one", kind);
        ck_assert_uint_eq(memory.limit, 4096);
        ck_assert_uint_eq(memory.headroom, 0);
        ck_assert_uint_eq(read_memory(membership, "/docker/ab", "one", kind).limit, HPROF_ABSENT);
        put("one/memory.limit_in_bytes", "9223372036854771712\n");
        ck_assert_uint_eq(read_memory(membership, "/docker/abc", "one", kind).limit, HPROF_ABSENT);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, version_2_takes_the_tightest_ancestor);
    tcase_add_test(tests, version_1_as_a_container_mounts_it);
}
