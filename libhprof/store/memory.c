/* The default memory budget is 2/3 of what the machine, the cgroup and the rlimit all allow. */
#include "base/bytes.h"
#include "base/system.h"
#include "store/array.h"

#include <limits.h>
#include <sys/resource.h>

#define TEXT_SIZE 8192

static const struct hierarchy {
    const char *line, *mount, *limit, *anonymous;
} hierarchies[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
};

static void read_text(const char *dir, const char *name, char text[TEXT_SIZE])
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", dir, name);
    int fd = hp_open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, TEXT_SIZE - 1);
    text[length < 0 ? 0 : length] = '\0';
    if (fd >= 0)
        close(fd);
}

/* Returns the number behind `key` in a file, or `otherwise`. */
static uint64_t read_number(const char *dir, const char *name, const char *key, uint64_t otherwise)
{
    char text[TEXT_SIZE], *end;
    read_text(dir, name, text);
    const char *found = strstr(text, key);
    if (!found)
        return otherwise;
    uint64_t number = strtoull(found + strlen(key), &end, 10);
    return end == found + strlen(key) ? otherwise : number;
}

/* The limits of the cgroup's ancestors apply too. The page cache can be evicted, so it is free. */
static uint64_t left_in_cgroup(const struct hierarchy *hierarchy, const char *memberships)
{
    const char *line = strstr(memberships, hierarchy->line);
    const char *group = line ? line + strlen(hierarchy->line) : "";
    char dir[PATH_MAX];
    snprintf(dir, sizeof dir, "%s%.*s", hierarchy->mount, (int)strcspn(group, "\n"), group);
    uint64_t least = UINT64_MAX;
    for (; strlen(dir) >= strlen(hierarchy->mount); *strrchr(dir, '/') = '\0') {
        uint64_t limit = read_number(dir, hierarchy->limit, "", UINT64_MAX);
        if (limit < 1ull << 62)
            least = hp_min(least, limit - hp_min(limit, read_number(dir, "memory.stat",
                                                                    hierarchy->anonymous, 0)));
    }
    return least;
}

uint64_t hp_memory_available(void)
{
    uint64_t least =
        read_number("/proc", "meminfo", "MemAvailable:", hp_host_memory() / 1024) * 1024;
    char memberships[TEXT_SIZE];
    read_text("/proc/self", "cgroup", memberships);
    for (size_t i = 0; i < HP_COUNT(hierarchies); i++)
        least = hp_min(least, left_in_cgroup(&hierarchies[i], memberships));
    struct rlimit data;
    if (!getrlimit(RLIMIT_DATA, &data))
        least = hp_min(least, data.rlim_cur);
    return hp_max(least / 3 * 2, 1 << 20);
}
