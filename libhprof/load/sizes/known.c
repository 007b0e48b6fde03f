/*
 * All names of JDK classes and fields that sizing needs are in this file.
 *
 * A row of the main table is only a prediction. If the addresses contradict it, the rows of the
 * same class for other releases are tried. `jcmd PID VM.classes -verbose` lists the fields that a
 * JDK injects.
 */
#include "load/sizes/known.h"

#include "model/class_table.h"
#include "model/names.h"
#include "model/vm_names.h"

#include <string.h>

#define LANG "java.lang."
#define CONCURRENT "java.util.concurrent."
#define LATEST UINT8_MAX
#define DEFAULT_RELEASE 17

/* clang-format off */
#define OBJECT(name) {#name, HPROF_TYPE_OBJECT}
#define BOOLEAN(name) {#name, HPROF_TYPE_BOOLEAN}
#define BYTE(name) {#name, HPROF_TYPE_BYTE}
#define SHORT(name) {#name, HPROF_TYPE_SHORT}
#define INT(name) {#name, HPROF_TYPE_INT}
#define LONG(name) {#name, HPROF_TYPE_LONG}
#define POINTER(name) {#name, HP_TYPE_POINTER}
#define MIRROR POINTER(klass), POINTER(array_klass), INT(oop_size), INT(static_oop_field_count)

/* The rows must stay sorted by name, because hp_known_first() does a binary search. */
static const struct hp_known_class rows[] = {
    {LANG "AssertionStatusDirectives", 0, 11, .fixed_order = true},
    {LANG "Class", 0, 6, .fixed_order = true,
     .injected = {OBJECT(klass), OBJECT(array_klass), OBJECT(resolved_constructor)}},
    {LANG "Class", 7, 7, .fixed_order = true,
     .injected = {OBJECT(klass), OBJECT(array_klass), OBJECT(resolved_constructor), INT(oop_size),
                  INT(static_oop_field_count)}},
    {LANG "Class", 8, 8, .fixed_order = true,
     .injected = {MIRROR, OBJECT(protection_domain), OBJECT(init_lock), OBJECT(signers)}},
    {LANG "Class", 11, 11, .fixed_order = true,
     .injected = {MIRROR, OBJECT(protection_domain), OBJECT(signers)}},
    {LANG "Class", 17, 17,
     .injected = {MIRROR, OBJECT(protection_domain), OBJECT(signers), OBJECT(source_file)}},
    {LANG "Class", 21, 21,
     .injected = {MIRROR, OBJECT(protection_domain), OBJECT(signers), OBJECT(source_file),
                  OBJECT(init_lock)}},
    {LANG "Class", 25, LATEST, .injected = {MIRROR, OBJECT(source_file), OBJECT(init_lock)}},
    {LANG "ClassLoader", 0, 7, .fixed_order = true},
    {LANG "ClassLoader", 8, LATEST, .fixed_order = true, .injected = {POINTER(loader_data)}},
    {LANG "InternalError", 17, LATEST, .injected = {BOOLEAN(during_unsafe_access)}},
    {LANG "Module", 11, LATEST, .injected = {POINTER(module_entry)}},
    {LANG "StackFrameInfo", 11, LATEST, .injected = {SHORT(version)}},
    {LANG "StackTraceElement", 0, 11, .fixed_order = true},
    {LANG "String", 0, 11, .fixed_order = true},
    {LANG "String", 17, LATEST, .injected = {BYTE(flags)}},
    {LANG "Thread", 8, 17,
     .group = " threadLocalRandomSeed threadLocalRandomProbe threadLocalRandomSecondarySeed "},
    {LANG "Thread", 21, LATEST,
     .injected = {POINTER(jvmti_thread_state), INT(jvmti_VTMS_transition_disable_count),
                  BOOLEAN(jvmti_is_in_VTMS_transition), SHORT(jfr_epoch)}},
    /* Dumps leave this field out before JDK 9. */
    {LANG "Throwable", 0, 11, .fixed_order = true, .injected = {OBJECT(backtrace)}},
    {LANG "VirtualThread", 25, LATEST, .injected = {POINTER(objectWaiter)}},
    {LANG "invoke.CallSite", 11, LATEST, .unless_declared = "context",
     .injected = {POINTER(vmdependencies), LONG(last_cleanup)}},
    {LANG "invoke.MemberName", 7, 7, .injected = {POINTER(vmindex), OBJECT(vmtarget)}},
    {LANG "invoke.MemberName", 8, 8,
     .injected = {OBJECT(vmloader), POINTER(vmindex), POINTER(vmtarget)}},
    {LANG "invoke.MemberName", 11, LATEST, .injected = {POINTER(vmindex)}},
    {LANG "invoke.MethodHandleNatives$CallSiteContext", 11, 11,
     .injected = {POINTER(vmdependencies)}},
    {LANG "invoke.MethodHandleNatives$CallSiteContext", 17, LATEST,
     .injected = {POINTER(vmdependencies), LONG(last_cleanup)}},
    {LANG "invoke.ResolvedMethodName", 11, LATEST,
     .injected = {OBJECT(vmholder), POINTER(vmtarget)}},
    {LANG "ref.Reference", 0, 11, .fixed_order = true},
    {LANG "ref.SoftReference", 0, 11, .fixed_order = true},
    {CONCURRENT "ConcurrentHashMap$CounterCell", 8, LATEST, .contended = true},
    {CONCURRENT "Exchanger$Node", 8, 21, .contended = true},
    {CONCURRENT "Exchanger$Slot", 25, LATEST, .contended = true},
    {CONCURRENT "ForkJoinPool", 8, 8, .contended = true},
    {CONCURRENT "ForkJoinPool", 11, 17, .group = " ctl "},
    {CONCURRENT "ForkJoinPool", 21, LATEST, .group = " ctl parallelism "},
    {CONCURRENT "ForkJoinPool$WorkQueue", 8, 11, .contended = true},
    {CONCURRENT "ForkJoinPool$WorkQueue", 17, 17, .group = " top source nsteals "},
    {CONCURRENT "ForkJoinPool$WorkQueue", 21, 21, .group = " top access phase source nsteals "},
    {CONCURRENT "ForkJoinPool$WorkQueue", 25, LATEST,
     .group = " top phase stackPred source nsteals parking "},
    {CONCURRENT "SubmissionPublisher$BufferedSubscription", 11, LATEST, .contended = true,
     .group = " demand waiting "},
    {CONCURRENT "atomic.Striped64$Cell", 8, LATEST, .contended = true},
    {"jdk.internal.vm.StackChunk", 21, 21,
     .injected = {OBJECT(cont), BYTE(flags), POINTER(pc), INT(maxThawingSize)}},
    {"jdk.internal.vm.StackChunk", 25, LATEST,
     .injected = {OBJECT(cont), BYTE(flags), POINTER(pc), INT(maxThawingSize),
                  BYTE(lockStackSize)}},
};
/* clang-format on */

/* The first row whose field exists gives the release. */
static const struct release_marker {
    const char *class_name, *field;
    unsigned release;
} release_markers[] = {
    {HP_MIRROR_CLASS, "signers", 25},
    {HP_THREAD_CLASS, "holder", 21},
    {HP_MIRROR_CLASS, "classData", 17},
    {HP_MIRROR_CLASS, "module", 11},
    {HP_THREAD_CLASS, "threadLocalRandomSeed", 8},
    {HP_MIRROR_CLASS, "classValueMap", 7},
    {HP_MIRROR_CLASS, "cachedConstructor", 6},
};

static const struct hp_known_names names = {
    .unsafe_class = HP_UNSAFE_CLASS,
    .old_unsafe_class = "sun.misc.Unsafe",
    .reference_size_static = "ARRAY_OBJECT_INDEX_SCALE",
    .array_base_statics =
        {
            [HPROF_TYPE_OBJECT] = "ARRAY_OBJECT_BASE_OFFSET",
            [HPROF_TYPE_BOOLEAN] = "ARRAY_BOOLEAN_BASE_OFFSET",
            [HPROF_TYPE_CHAR] = "ARRAY_CHAR_BASE_OFFSET",
            [HPROF_TYPE_FLOAT] = "ARRAY_FLOAT_BASE_OFFSET",
            [HPROF_TYPE_DOUBLE] = "ARRAY_DOUBLE_BASE_OFFSET",
            [HPROF_TYPE_BYTE] = "ARRAY_BYTE_BASE_OFFSET",
            [HPROF_TYPE_SHORT] = "ARRAY_SHORT_BASE_OFFSET",
            [HPROF_TYPE_INT] = "ARRAY_INT_BASE_OFFSET",
            [HPROF_TYPE_LONG] = "ARRAY_LONG_BASE_OFFSET",
        },
    .header_evidence = "Unsafe.ARRAY_BYTE_BASE_OFFSET",
    .reference_evidence = "Unsafe.ARRAY_OBJECT_INDEX_SCALE",
    .array_base_evidence = "Unsafe.ARRAY_*_BASE_OFFSET",
    .one_field_class = CONCURRENT "atomic.AtomicInteger",
    .one_field_static = "valueOffset",
    .one_field_evidence = "AtomicInteger.valueOffset",
    .offsets_class = CONCURRENT "ConcurrentHashMap",
    .offset_statics = {{"sizeCtl", "SIZECTL"}, {"baseCount", "BASECOUNT"}},
    .chunk_class = "jdk.internal.vm.StackChunk",
    .chunk_words_field = "size",
};

const struct hp_known_names *hp_known_names(void)
{
    return &names;
}

const struct hp_known_class *hp_known_first(const char *class_name)
{
    size_t low = 0, high = HP_COUNT(rows);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(rows[middle].name, class_name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < HP_COUNT(rows) && !strcmp(rows[low].name, class_name) ? &rows[low] : NULL;
}

const struct hp_known_class *hp_known_next(const struct hp_known_class *row)
{
    return row + 1 < rows + HP_COUNT(rows) && !strcmp(row[1].name, row->name) ? row + 1 : NULL;
}

bool hp_known_in_group(const struct hp_known_class *row, const char *field_name)
{
    if (!row->group)
        return false;
    for (const char *word = row->group + 1; *word; word += strcspn(word, " ") + 1) {
        size_t length = strcspn(word, " ");
        if (!strncmp(word, field_name, length) && !field_name[length])
            return true;
    }
    return false;
}

bool hp_may_be_contended(const char *class_name)
{
    if (strstr(class_name, "$$Lambda"))
        return false;
    return !hp_is_of_jdk(class_name) || !strncmp(class_name, CONCURRENT, strlen(CONCURRENT));
}

static bool has_field(const struct hprof_heap *heap, const char *class_name, const char *field)
{
    return hp_class_slot(hp_class_named(heap, class_name), NULL, field).type;
}

unsigned hp_known_release(const struct hprof_heap *heap)
{
    for (size_t i = 0; i < HP_COUNT(release_markers); i++)
        if (has_field(heap, release_markers[i].class_name, release_markers[i].field))
            return release_markers[i].release;
    return DEFAULT_RELEASE;
}

bool hp_known_fields_reversed(const struct hprof_heap *heap)
{
    /* In every JDK, `value` is the first field in the source of String. */
    const struct hp_class *string = hp_class_named(heap, LANG "String");
    if (!string || string->field_count < 2)
        return false;
    return !strcmp(string->fields[string->field_count - 1].public.name, "value");
}

bool hp_known_is_art(const struct hprof_heap *heap)
{
    /* ART declares the header as fields of Object. */
    return has_field(heap, HP_OBJECT_CLASS, "shadow$_klass_");
}

bool hp_known_is_synthetic_static(const struct hprof_heap *heap, const struct hprof_member *member)
{
    if (heap->dialect == HP_DIALECT_ANDROID)
        return hp_name_begins(heap, member->name_id, "$class") ||
               hp_name_begins(heap, member->name_id, "$staticOverhead");
    /* HotSpot lists some of its own references under names such as <resolved_references>. */
    return member->type == HPROF_TYPE_OBJECT && hp_name_begins(heap, member->name_id, "<");
}
