#include "base/format.h"

#include "base/bytes.h"

const char *const hp_extra_names[HP_EXTRA_COUNT] = {"<size>", "<items>", "<entries>",
                                                    "<attributes>", "<text>"};

static const struct {
    const char *name;
    uint8_t ids, words; /* how many ids the body has, and how many 32-bit numbers follow them */
} roots[HPROF_ROOT_INFERRED + 1] = {
    [HPROF_ROOT_JNI_GLOBAL] = {"jni-global", 2, 0},
    [HPROF_ROOT_JNI_LOCAL] = {"jni-local", 1, 2},
    [HPROF_ROOT_JAVA_FRAME] = {"frame", 1, 2},
    [HPROF_ROOT_NATIVE_STACK] = {"native-stack", 1, 1},
    [HPROF_ROOT_STICKY_CLASS] = {"system-class", 1, 0},
    [HPROF_ROOT_THREAD_BLOCK] = {"thread-block", 1, 1},
    [HPROF_ROOT_MONITOR_USED] = {"monitor", 1, 0},
    [HPROF_ROOT_THREAD_OBJECT] = {"thread", 1, 2},
    [HPROF_ROOT_INTERNED_STRING] = {"interned-string", 1, 0},
    [HPROF_ROOT_FINALIZING] = {"finalizing", 1, 0},
    [HPROF_ROOT_DEBUGGER] = {"debugger", 1, 0},
    [HPROF_ROOT_REFERENCE_CLEANUP] = {"reference-cleanup", 1, 0},
    [HPROF_ROOT_VM_INTERNAL] = {"vm-internal", 1, 0},
    [HPROF_ROOT_JNI_MONITOR] = {"jni-monitor", 1, 2},
    [HPROF_ROOT_UNKNOWN] = {"unknown", 1, 0},
    [HPROF_ROOT_INFERRED] = {"inferred", 0, 0},
};

unsigned hp_root_body_size(unsigned tag, unsigned id_size)
{
    return tag < HP_COUNT(roots) ? roots[tag].ids * id_size + roots[tag].words * 4u : 0;
}

const char *hprof_root_kind_name(enum hprof_root_kind kind)
{
    return (unsigned)kind < HP_COUNT(roots) ? roots[kind].name : NULL;
}

const char *hprof_type_name(enum hprof_type type)
{
    static const char *const names[HPROF_TYPE_LIMIT] = {NULL,      NULL,    "object", NULL,
                                                        "boolean", "char",  "float",  "double",
                                                        "byte",    "short", "int",    "long"};
    return (unsigned)type < HP_COUNT(names) ? names[type] : NULL;
}

const char *hprof_size_source_name(enum hprof_size_source source)
{
    static const char *const names[] = {"recorded", "measured", "modelled"};
    return (unsigned)source < HP_COUNT(names) ? names[source] : NULL;
}

const char *hprof_version(void)
{
    return HPROF_VERSION;
}
