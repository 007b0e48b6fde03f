#include "hprof-dump/jvm/cgroup.h"

#include <fcntl.h>
#include <hprof/base.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "hprof-dump/jvm/read.h"

/* Version 1 writes "no limit" as a number near 2^63. */
#define UNLIMITED (UINT64_C(1) << 62)

struct version {
    const char *file_system, *controller, *limit_file, *usage_file;
    const char *active_cache_key, *inactive_cache_key; /* These are keys of memory.stat. */
};

static const struct version versions[] = {
    {
        .file_system = "cgroup",
        .controller = "memory",
        .limit_file = "memory.limit_in_bytes",
        .usage_file = "memory.usage_in_bytes",
        .active_cache_key = "total_active_file ",
        .inactive_cache_key = "total_inactive_file ",
    },
    {
        .file_system = "cgroup2",
        .controller = "",
        .limit_file = "memory.max",
        .usage_file = "memory.current",
        .active_cache_key = "active_file ",
        .inactive_cache_key = "inactive_file ",
    },
};

/* The positions of words in a line of mountinfo, before and after its " - " separator. */
enum {
    MOUNT_ROOT = 3,
    MOUNT_POINT = 4,
    MOUNT_FILE_SYSTEM = 0,
    MOUNT_OPTIONS = 2,
};

static bool names_controller(struct span list, const struct version *version)
{
    for (struct span name; span_take_piece(&list, ',', &name);)
        if (span_equals(name, version->controller))
            return true;
    return false;
}

/* Lines are "4:memory:/path" in version 1 and "0::/path" in version 2. */
static bool find_group(struct span membership, const struct version *version, struct span *group)
{
    struct span controllers;
    while (span_take_piece(&membership, '\n', group)) {
        if (!span_take_through(group, ":") || !span_take_piece(group, ':', &controllers))
            continue;
        bool matches =
            *version->controller ? names_controller(controllers, version) : !controllers.length;
        /* A path that begins with "/.." lies outside our cgroup namespace. */
        if (matches)
            return !span_starts(*group, "/..");
    }
    return false;
}

static struct span word_at(struct span line, unsigned position)
{
    struct span word = {"", 0};
    while (span_take_piece(&line, ' ', &word) && position)
        position--;
    return word;
}

/* A container mounts only its own subtree, so `group` is made relative to the mount's root. */
static bool mount_contains_group(struct span line, const struct version *version,
                                 struct span *group)
{
    struct span root = word_at(line, MOUNT_ROOT);
    if (!span_take_through(&line, " - "))
        return false;
    if (!span_equals(word_at(line, MOUNT_FILE_SYSTEM), version->file_system))
        return false;
    if (*version->controller && !names_controller(word_at(line, MOUNT_OPTIONS), version))
        return false;
    root.length -= span_ends(root, "/");
    if (group->length < root.length || memcmp(group->at, root.at, root.length) != 0)
        return false;
    if (group->length > root.length && group->at[root.length] != '/')
        return false;
    *group = (struct span){group->at + root.length, group->length - root.length};
    return true;
}

static uint64_t read_number(struct span mount, struct span group, const char *file, const char *key,
                            uint64_t otherwise)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%.*s/%s", SPAN_ARGUMENTS(mount), SPAN_ARGUMENTS(group), file);
    struct buffer text = {0};
    struct span value;
    uint64_t number = otherwise;
    if (read_all(&text, open(path, O_RDONLY | O_CLOEXEC)) &&
        span_find_line(span_of_buffer(&text), key, &value))
        span_take_number(&value, 10, &number);
    buffer_free(&text);
    return number;
}

static void apply_group(struct cgroup_memory *memory, const struct version *version,
                        struct span mount, struct span group)
{
    uint64_t limit = read_number(mount, group, version->limit_file, "", UNLIMITED);
    if (limit >= UNLIMITED)
        return;
    uint64_t usage = read_number(mount, group, version->usage_file, "", limit);
    uint64_t room = limit;
    room += read_number(mount, group, "memory.stat", version->active_cache_key, 0);
    room += read_number(mount, group, "memory.stat", version->inactive_cache_key, 0);
    room = room > usage ? room - usage : 0;
    memory->limit = limit < memory->limit ? limit : memory->limit;
    memory->headroom = room < memory->headroom ? room : memory->headroom;
}

static void apply_ancestry(struct cgroup_memory *memory, const struct version *version,
                           struct span mount, struct span group)
{
    apply_group(memory, version, mount, group);
    for (const char *slash; (slash = memrchr(group.at, '/', group.length));) {
        group.length = (size_t)(slash - group.at);
        apply_group(memory, version, mount, group);
    }
}

struct cgroup_memory cgroup_memory(struct span membership, struct span mounts)
{
    struct cgroup_memory memory = {HPROF_ABSENT, HPROF_ABSENT};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct span group, line, rest = mounts;
        if (!find_group(membership, &versions[i], &group))
            continue;
        while (span_take_piece(&rest, '\n', &line)) {
            struct span below = group;
            if (mount_contains_group(line, &versions[i], &below))
                apply_ancestry(&memory, &versions[i], word_at(line, MOUNT_POINT), below);
        }
    }
    return memory;
}
