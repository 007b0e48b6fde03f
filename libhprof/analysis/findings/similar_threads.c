/*
 * Threads are first grouped by their stacks. Those that are in no large group are then grouped by
 * the pattern of their names, so no thread is in two findings.
 */
#include "analysis/findings/similar_threads.h"

#include "analysis/threads/similarity.h"
#include "index/offsets.h"
#include "index/tree.h"
#include "java/frames.h"

/* A server's pool commonly has 200 threads, and virtual threads are meant to be many. */
#define MIN_PLATFORM_THREADS 500
#define MIN_VIRTUAL_THREADS 1000

enum grouping {
    BY_STACK,
    BY_NAME
};

struct member {
    const struct hp_thread *thread;
    uint64_t stack;
    uint64_t name;  /* Equal patterns have one number, and a thread without a name has 0. */
    uint64_t group; /* This is the stack or the name, or 0 for a thread that is left out. */
    bool is_virtual, is_reported;
};

struct group {
    const struct member *members;
    size_t count;
};

struct thread_search {
    struct hprof_heap *heap;
    struct hp_thread_table table;
    struct hp_stack_numbers stacks;
    struct hp_map names; /* It leads from the hash of a pattern to its number. */
    HP_LIST(struct member) members;
    HP_LIST(struct group) groups;
};

static bool may_have_enough(const struct hprof_heap *heap)
{
    uint64_t objects = 0;
    HP_FOR_EACH_CLASS (cls, heap)
        if (cls->objects && hp_is_thread_class(cls))
            objects += cls->objects;
    /* A dump that was cut may have stacks whose threads are missing. */
    return objects >= MIN_PLATFORM_THREADS || heap->summary.damaged;
}

/* The pattern is empty for a thread without a name. */
static bool read_pattern(const struct thread_search *search, const struct hp_thread *thread,
                         char pattern[HP_NAME_SIZE])
{
    char buffer[HP_NAME_SIZE];
    const char *name;
    if (!hp_thread_name(&search->table, thread, buffer, &name))
        return false;
    hp_name_pattern(name ? name : "", pattern);
    return true;
}

static bool number_name(struct thread_search *search, struct member *member)
{
    char pattern[HP_NAME_SIZE];
    if (!read_pattern(search, member->thread, pattern))
        return false;
    if (!*pattern)
        return true;
    uint64_t hash = member->is_virtual;
    for (const char *at = pattern; *at; at++)
        hash = hp_hash_add(hash, (uint64_t)(unsigned char)*at << 1, search->stacks.multiplier);
    uint64_t known = hp_map_get(&search->names, hash);
    member->name = known ? known : search->names.count + 1;
    return hp_map_put(&search->names, hash, member->name) || hp_no_memory(search->heap);
}

static bool list_members(struct thread_search *search)
{
    if (!hp_index_require(search->heap, &hp_dominators_part, &hp_offsets_part))
        return false;
    if (!hp_thread_table_open(search->heap, &search->table))
        return false;
    for (size_t i = 0; i < search->table.threads.count; i++) {
        struct member member = {.thread = &search->table.threads.items[i]};
        member.is_virtual = hp_thread_is_virtual(search->heap, member.thread);
        if (!hp_stack_number(&search->stacks, &search->table, member.thread, &member.stack))
            return false;
        if (!number_name(search, &member))
            return false;
        if (!HP_PUSH(&search->members, member))
            return hp_no_memory(search->heap);
    }
    return true;
}

static bool has_frames(const struct thread_search *search, const struct member *member)
{
    return hp_trace_depth(&search->table.records, member->thread->trace);
}

/* JDK 21 dumps no stacks of virtual threads, which seldom have names. Those form one group. */
static uint64_t group_of(const struct thread_search *search, const struct member *member,
                         enum grouping grouping)
{
    if (grouping == BY_NAME)
        return member->is_reported ? 0 : member->name;
    bool is_anonymous = member->is_virtual && !member->name;
    return has_frames(search, member) || is_anonymous ? member->stack + 1 : 0;
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = hp_order(a->group, b->group);
    order = order ? order : hp_order(a->name, b->name);
    order = order ? order : hp_order(a->stack, b->stack);
    return order ? order : hp_order(a->thread->number, b->thread->number);
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int order = hp_order(b->count, a->count);
    return order ? order : hp_order(a->members->group, b->members->group);
}

static bool find_groups(struct thread_search *search, enum grouping grouping)
{
    struct member *members = search->members.items;
    size_t count = search->members.count;
    for (size_t i = 0; i < count; i++)
        members[i].group = group_of(search, &members[i], grouping);
    HP_SORT(&search->members, compare_members);
    search->groups.count = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && members[end].group == members[begin].group)
            end++;
        size_t least = members[begin].is_virtual ? MIN_VIRTUAL_THREADS : MIN_PLATFORM_THREADS;
        if (!members[begin].group || end - begin < least)
            continue;
        for (size_t i = begin; i < end; i++)
            members[i].is_reported = true;
        if (!HP_PUSH(&search->groups, (struct group){&members[begin], end - begin}))
            return hp_no_memory(search->heap);
    }
    HP_SORT(&search->groups, compare_groups);
    return true;
}

/* The members are sorted by name, so a pattern that most of them have is also the middle one's. */
static bool append_name(const struct thread_search *search, const struct group *group,
                        struct hp_finding *finding)
{
    const struct member *middle = &group->members[group->count / 2];
    size_t alike = 0;
    for (size_t i = 0; i < group->count; i++)
        alike += group->members[i].name == middle->name;
    char pattern[HP_NAME_SIZE];
    if (!read_pattern(search, middle->thread, pattern))
        return false;
    if (*pattern)
        hp_finding_append(finding, " %s \"%s\"",
                          alike == group->count ? "named" : "with names such as", pattern);
    return true;
}

static bool append_key_frame(const struct thread_search *search, const struct hp_thread *thread,
                             struct hp_finding *finding)
{
    const struct hp_stack_records *records = &search->table.records;
    struct hprof_stack_frame key = {0};
    for (uint32_t i = 0, depth = hp_trace_depth(records, thread->trace); i < depth; i++) {
        struct hprof_stack_frame frame = {0};
        if (!hp_trace_frame(records, thread->trace, i, &frame))
            return false;
        if (hp_frame_rank(&frame) > hp_frame_rank(&key))
            key = frame;
    }
    if (key.method)
        hp_finding_append(finding, " at %s%s%s", key.class_name ? key.class_name : "",
                          key.class_name ? "." : "", key.method);
    return true;
}

static bool describe_group(const struct thread_search *search, const struct group *group,
                           enum grouping grouping, struct hp_finding *finding)
{
    const struct member *middle = &group->members[group->count / 2];
    hp_finding_append_count(finding);
    hp_finding_append(finding, " %sthreads", middle->is_virtual ? "virtual " : "");
    if (!append_name(search, group, finding))
        return false;
    if (!has_frames(search, middle))
        hp_finding_append(finding, " are alive, and the dump lacks their stacks");
    else if (grouping == BY_NAME)
        hp_finding_append(finding, " have various stacks. One is");
    else
        hp_finding_append(finding, " have the same stack,");
    if (!append_key_frame(search, middle->thread, finding))
        return false;
    hp_finding_append(finding, ".");
    return true;
}

static bool report_group(const struct hp_finding_sink *sink, const struct thread_search *search,
                         const struct group *group, enum grouping grouping,
                         struct hp_finding *finding)
{
    finding->kind =
        group->members->is_virtual ? HPROF_FINDING_VIRTUAL_THREADS : HPROF_FINDING_THREADS;
    for (size_t i = 0; i < group->count; i++) {
        finding->bytes += group->members[i].thread->retained;
        if (!hp_finding_add(sink->heap, finding, group->members[i].thread->node, 1))
            return false;
    }
    if (!finding->bytes)
        finding->bytes = HPROF_ABSENT;
    if (!describe_group(search, group, grouping, finding))
        return false;
    return hp_finding_report(sink, finding);
}

static bool report_groups(const struct hp_finding_sink *sink, struct thread_search *search,
                          enum grouping grouping)
{
    bool goes_on = find_groups(search, grouping);
    for (size_t i = 0; goes_on && i < search->groups.count; i++) {
        struct hp_finding finding = {0};
        goes_on = report_group(sink, search, &search->groups.items[i], grouping, &finding);
        hp_finding_free(&finding);
    }
    return goes_on;
}

bool hp_check_threads(const struct hp_finding_sink *sink)
{
    if (!may_have_enough(sink->heap))
        return true;
    struct thread_search search = {.heap = sink->heap};
    bool goes_on = list_members(&search);
    if (goes_on)
        goes_on = report_groups(sink, &search, BY_STACK);
    if (goes_on)
        goes_on = report_groups(sink, &search, BY_NAME);
    hp_thread_table_close(&search.table);
    hp_stack_numbers_free(&search.stacks);
    hp_map_free(&search.names);
    free(search.members.items);
    free(search.groups.items);
    return goes_on;
}
