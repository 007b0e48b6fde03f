/*
 * A row is a prediction, and addresses have the last word: where they contradict it, the class's
 * rows for other releases are tried. `jcmd PID VM.classes -verbose` lists a JDK's injected fields.
 */
#include "load/sizes/known.h"

#include "model/class.h"

#include "base/bytes.h"
#include "model/vm_names.h"

#include <string.h>

#define LANG "java.lang."
#define CONCURRENT "java.util.concurrent."
#define LATEST UINT8_MAX

/* clang-format off */
#define OBJECT(name) {#name, HPROF_TYPE_OBJECT}
#define BOOLEAN(name) {#name, HPROF_TYPE_BOOLEAN}
#define BYTE(name) {#name, HPROF_TYPE_BYTE}
#define SHORT(name) {#name, HPROF_TYPE_SHORT}
#define INT(name) {#name, HPROF_TYPE_INT}
#define LONG(name) {#name, HPROF_TYPE_LONG}
#define POINTER(name) {#name, HP_TYPE_POINTER}
#define MIRROR POINTER(klass), POINTER(array_klass), INT(oop_size), INT(static_oop_field_count)

/* Sorted by name. */
static const struct hp_known rows[] = {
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
    {LANG "invoke.CallSite", 11, LATEST, .unless = "context",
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

const struct hp_known *hp_known_first(const char *class_name)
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

const struct hp_known *hp_known_next(const struct hp_known *row)
{
    return row + 1 < rows + HP_COUNT(rows) && !strcmp(row[1].name, row->name) ? row + 1 : NULL;
}

bool hp_known_in_group(const struct hp_known *row, const char *field_name)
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

static bool begins_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool hp_may_be_contended(const char *class_name)
{
    return !strstr(class_name, "$$Lambda") &&
           (!hp_is_of_jdk(class_name) || begins_with(class_name, CONCURRENT));
}
