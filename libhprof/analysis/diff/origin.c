#include "analysis/diff/origin.h"

#include "base/append.h"
#include "base/system.h"
#include "index/offsets.h"
#include "java/class_names.h"
#include "java/launch.h"
#include "java/strings.h"
#include "model/class_table.h"
#include "model/vm_names.h"

#include <xxhash.h>

#define PATH_SIZE 128
#define COMMAND_SIZE 1024
#define DIGITS "0123456789"
/* Two dumps of one program share at least a third of the classes of the one that has fewer. */
#define SHARED_CLASSES_DIVISOR 3

/* Resolving a path whose class is missing would search all classes for similar names. */
static bool begins_with_class(const struct hprof_heap *heap, const char *path)
{
    for (const char *dot = path; (dot = strchr(dot + 1, '.'));) {
        char name[PATH_SIZE] = "";
        hp_append(name, sizeof name, "%.*s", (int)(dot - path), path);
        if (hp_class_named(heap, name))
            return true;
    }
    return false;
}

/* A value that the dump lacks is no error, but running out of memory is. */
static bool read_value(struct hprof_heap *heap, const char *path, struct hprof_datum *value)
{
    struct hprof_error error = {0};
    if (heap->error.status || !begins_with_class(heap, path))
        return false;
    if (hprof_heap_resolve(heap, path, value, &error) == HPROF_OK)
        return true;
    heap->error = error.status == HPROF_ERROR_MEMORY ? error : (struct hprof_error){0};
    return false;
}

static bool read_vm_value(struct hprof_heap *heap, const char *member, struct hprof_datum *value)
{
    static const char *const classes[] = {HP_VM_CLASSES};
    for (size_t i = 0; i < HP_COUNT(classes); i++) {
        char path[PATH_SIZE] = "";
        hp_append(path, sizeof path, "%s%s", classes[i], member);
        if (read_value(heap, path, value))
            return true;
    }
    return false;
}

static bool read_vm_text(struct hprof_heap *heap, const char *member, char text[COMMAND_SIZE])
{
    struct hprof_datum value;
    struct hp_object object;
    if (!read_vm_value(heap, member, &value) || value.type != HPROF_TYPE_OBJECT)
        return false;
    return hp_object_with_id(heap, value.as.object.id, &object) &&
           hp_object_text(heap, &object, text, COMMAND_SIZE);
}

static void read_program(struct hprof_heap *heap, struct hp_origin *origin)
{
    char command[COMMAND_SIZE];
    if (!read_vm_text(heap, HP_VM_COMMAND, command))
        return;
    command[strcspn(command, " ")] = '\0';
    const char *slash = strrchr(command, '/');
    hp_append(origin->program, sizeof origin->program, "%s", slash ? slash + 1 : command);
}

struct generation_limits {
    uint64_t young, old, survivor;
};

static bool store_limit(void *context, const struct hprof_counter_row *row)
{
    struct generation_limits *limits = context;
    uint64_t value = row->value > 0 ? (uint64_t)row->value : 0;
    if (!strcmp(row->name, HP_YOUNG_LIMIT_COUNTER))
        limits->young = value;
    else if (!strcmp(row->name, HP_OLD_LIMIT_COUNTER))
        limits->old = value;
    else if (!strcmp(row->name, HP_SURVIVOR_LIMIT_COUNTER))
        limits->survivor = value;
    return true;
}

static uint64_t read_heap_limit(struct hprof_heap *heap)
{
    struct generation_limits limits = {0};
    hprof_heap_counters(heap, store_limit, &limits);
    if (limits.old)
        return limits.old + (limits.survivor >= HP_MIN_FIXED_SURVIVOR_BYTES ? limits.young : 0);

    /* The properties must be readable, or else a missing one proves nothing. */
    char text[COMMAND_SIZE];
    if (heap->file.redacted || !read_vm_text(heap, HP_VM_COMMAND, text))
        return HPROF_ABSENT;
    if (read_vm_text(heap, HP_VM_DIRECT_PROPERTY, text) &&
        strcmp(text, HP_VM_DIRECT_PROPERTY_UNSET) != 0)
        return HPROF_ABSENT;
    struct hprof_datum limit;
    if (!read_vm_value(heap, HP_VM_DIRECT_LIMIT, &limit) || limit.type != HPROF_TYPE_LONG)
        return HPROF_ABSENT;
    return limit.as.integer > 0 ? (uint64_t)limit.as.integer : HPROF_ABSENT;
}

static bool store_start(void *context, const struct hprof_counter_row *row)
{
    if (!strcmp(row->name, HP_START_COUNTER))
        *(int64_t *)context = row->value;
    return true;
}

static void read_run_marks(struct hprof_heap *heap, int64_t marks[HP_RUN_MARK_COUNT])
{
    static const char *const paths[] = {HP_RUN_MARKS};
    _Static_assert(HP_COUNT(paths) + 1 == HP_RUN_MARK_COUNT, "the last mark is a counter");
    for (size_t i = 0; i < HP_COUNT(paths); i++) {
        struct hprof_datum value;
        if (read_value(heap, paths[i], &value) &&
            (value.type == HPROF_TYPE_INT || value.type == HPROF_TYPE_LONG))
            marks[i] = value.as.integer;
    }
    if (!heap->error.status)
        hprof_heap_counters(heap, store_start, &marks[HP_COUNT(paths)]);
}

static bool hash_classes(const struct hprof_heap *heap, struct hp_origin *origin)
{
    HP_FOR_EACH_CLASS (cls, heap) {
        char name[COMMAND_SIZE] = "", stable[COMMAND_SIZE];
        if (cls->public.element_type || hp_is_of_jdk(cls->public.name))
            continue;
        hp_append(name, sizeof name, "%s", cls->public.name);
        hp_stable_class_name(name, stable);
        if (!HP_PUSH(&origin->classes, XXH3_64bits(stable, strlen(stable))))
            return false;
    }
    HP_SORT(&origin->classes, hp_compare_u64);
    size_t kept = 0;
    for (size_t i = 0; i < origin->classes.count; i++)
        if (!kept || origin->classes.items[kept - 1] != origin->classes.items[i])
            origin->classes.items[kept++] = origin->classes.items[i];
    origin->classes.count = kept;
    return true;
}

bool hp_origin_read(struct hprof_heap *heap, bool no_values, struct hp_origin *origin)
{
    origin->heap_limit = read_heap_limit(heap);
    read_run_marks(heap, origin->run_marks);
    if (!no_values && !heap->file.redacted)
        read_program(heap, origin);
    if (heap->error.status)
        return false;
    return hash_classes(heap, origin) || hp_no_memory(heap);
}

void hp_origin_free(struct hp_origin *origin)
{
    free(origin->classes.items);
}

/* The name of a jar often has a version, which a redeploy changes. */
static bool differ_before_version(const char *a, const char *b)
{
    size_t length = strcspn(a, DIGITS);
    return length != strcspn(b, DIGITS) || strncmp(a, b, length) != 0;
}

static size_t count_shared_classes(const struct hp_origin *a, const struct hp_origin *b)
{
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a->classes.count && j < b->classes.count;) {
        int order = hp_order(a->classes.items[i], b->classes.items[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}

enum hprof_series_mismatch hp_origin_compare(const struct hp_origin *a, const struct hp_origin *b)
{
    if (*a->program && *b->program && differ_before_version(a->program, b->program))
        return HPROF_MISMATCH_PROGRAM;
    size_t fewer = hp_min(a->classes.count, b->classes.count);
    bool shares_few = count_shared_classes(a, b) * SHARED_CLASSES_DIVISOR < fewer;
    return shares_few ? HPROF_MISMATCH_CLASSES : HPROF_MISMATCH_NONE;
}

bool hp_are_different_runs(const struct hp_origin *a, const struct hp_origin *b)
{
    for (size_t i = 0; i < HP_RUN_MARK_COUNT; i++)
        if (a->run_marks[i] && b->run_marks[i] && a->run_marks[i] != b->run_marks[i])
            return true;
    return false;
}
