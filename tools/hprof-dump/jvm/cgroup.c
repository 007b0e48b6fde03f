#include "hprof-dump/jvm/cgroup.h"

#include <fcntl.h>
#include <hprof/base.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "hprof-dump/jvm/text.h"

/* Version 1 spells "no limit" as a number near 2^63. */
#define UNLIMITED (UINT64_C(1) << 62)

struct version {
    const char *file_system, *controller, *limit_file, *usage_file, *cache_keys[2];
};

static const struct version versions[] = {
    {"cgroup",
     "memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_active_file ", "total_inactive_file "}},
    {"cgroup2", "", "memory.max", "memory.current", {"active_file ", "inactive_file "}},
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
    while (span_take_piece(&membership, '\n', group))
        if (span_take_through(group, ":") && span_take_piece(group, ':', &controllers) &&
            (*version->controller ? names_controller(controllers, version) : !controllers.length))
            return !span_starts(*group, "/..");
    return false;
}

static struct span word_at(struct span line, unsigned position)
{
    struct span word = {"", 0};
    while (span_take_piece(&line, ' ', &word) && position)
        position--;
    return word;
}

/* A container mounts only its own part of the tree. Leaves in `group` the path below that part. */
static bool mount_shows(struct span line, const struct version *version, struct span *group)
{
    struct span root = word_at(line, 3);
    if (!span_take_through(&line, " - ") || !span_equals(word_at(line, 0), version->file_system) ||
        (*version->controller && !names_controller(word_at(line, 2), version)))
        return false;
    root.length -= span_ends(root, "/");
    if (group->length < root.length || memcmp(group->at, root.at, root.length) != 0 ||
        (group->length > root.length && group->at[root.length] != '/'))
        return false;
    *group = (struct span){group->at + root.length, group->length - root.length};
    return true;
}

static uint64_t read_figure(struct span mount, struct span group, const char *file, const char *key,
                            uint64_t otherwise)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%.*s/%s", SPAN_ARGUMENTS(mount), SPAN_ARGUMENTS(group), file);
    struct text text = {0};
    struct span value;
    uint64_t figure = otherwise;
    if (text_load(&text, open(path, O_RDONLY | O_CLOEXEC)) &&
        span_find_line(text_span(&text), key, &value))
        span_take_number(&value, 10, &figure);
    text_free(&text);
    return figure;
}

static void apply_group(struct cgroup_memory *memory, const struct version *version,
                        struct span mount, struct span group)
{
    uint64_t limit = read_figure(mount, group, version->limit_file, "", UNLIMITED);
    if (limit >= UNLIMITED)
        return;
    uint64_t usage = read_figure(mount, group, version->usage_file, "", limit);
    uint64_t room = limit;
    for (size_t i = 0; i < 2; i++)
        room += read_figure(mount, group, "memory.stat", version->cache_keys[i], 0);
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
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        struct span group, line, rest = mounts;
        if (!find_group(membership, &versions[i], &group))
            continue;
        while (span_take_piece(&rest, '\n', &line)) {
            struct span below = group;
            if (mount_shows(line, &versions[i], &below))
                apply_ancestry(&memory, &versions[i], word_at(line, 4), below);
        }
    }
    return memory;
}
