#include "java/loaders.h"

#include "base/append.h"
#include "base/base.h"
#include "java/collection.h"
#include "java/java.h"
#include "java/strings.h"
#include "java/value.h"
#include "model/class_table.h"

#include <string.h>

#define LOADER_CLASS "java.lang.ClassLoader"
#define URL_LOADER_CLASS "java.net.URLClassLoader"
#define MAX_PATH_FIELDS 4

/* ---- Kinds of loaders and classes ---- */

static const char *const builtin_loaders[] = {
    /* These run a program straight from its source file. */
    "com.sun.tools.javac.launcher.Main$MemoryClassLoader",
    "com.sun.tools.javac.launcher.MemoryClassLoader",
    /* This is the superclass of the application and platform loaders from JDK 9 on. */
    "jdk.internal.loader.BuiltinClassLoader",
    /* JDK 8 and before have these instead. */
    "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader",
    /* Android loads an app with this one. */
    "dalvik.system.PathClassLoader",
};

bool hp_is_builtin_loader(const struct hp_class *cls)
{
    for (size_t i = 0; i < HP_COUNT(builtin_loaders); i++)
        if (hp_class_ancestor(cls, builtin_loaders[i]))
            return true;
    return false;
}

bool hp_is_lambda_class(const struct hp_class *cls)
{
    return strstr(cls->public.name, "$$Lambda");
}

bool hp_is_jar_index_class(const struct hp_class *cls)
{
    return !strcmp(cls->public.name, "java.util.zip.ZipFile$Source");
}

bool hp_is_loader_class(const struct hp_class *cls)
{
    return hp_class_ancestor(cls, LOADER_CLASS);
}

/* These are parts of class names, because libraries are often shaded into other packages. */
static const char *const generated_code_loaders[] = {
    "reflect.DelegatingClassLoader",
    "reflect.misc.MethodUtil",
    ".janino.",
    "commons.compiler.",
    "clojure.lang.DynamicClassLoader",
    "groovy.lang.GroovyClassLoader$InnerLoader",
    "groovy.runtime.callsite.CallSiteClassLoader",
    "groovy.reflection.ClassLoaderForClassArtifacts",
    "nashorn.internal.runtime.",
    "javascript.DefiningClassLoader",
    "python.core.BytecodeLoader$Loader",
    "jruby.util.OneShotClassLoader",
    "jruby.util.ClassDefiningJRubyClassLoader",
    "bytebuddy.dynamic.loading.",
    "xsltc.trax.TemplatesImpl$TransletClassLoader",
    "SpelCompiler$ChildClassLoader",
    "painless.Compiler$Loader",
    "jasper.servlet.JasperLoader",
};

static const char *const generated_class_marks[] = {
    "$$", "$Proxy", "Generated", "$ByteBuddy$", "$HibernateProxy$", "$MockitoMock$"};

static bool has_any_part(const char *name, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

bool hp_is_generated_code_loader(const struct hp_class *cls)
{
    for (; cls; cls = cls->super)
        if (has_any_part(cls->public.name, generated_code_loaders,
                         HP_COUNT(generated_code_loaders)))
            return true;
    return false;
}

bool hp_is_generated_class(const struct hp_class *cls)
{
    return has_any_part(cls->public.name, generated_class_marks, HP_COUNT(generated_class_marks));
}

/* ---- Fields of a loader ---- */

/* A chain of fields that begins in the loaders of one class. */
struct field_path {
    /* A name that begins with a dot matches in any package. Jetty has one for each servlet API. */
    const char *loader_class;
    const char *fields[MAX_PATH_FIELDS];
};

static bool name_matches(const char *name, const char *pattern)
{
    if (*pattern != '.')
        return !strcmp(name, pattern);
    size_t length = strlen(name), suffix = strlen(pattern);
    return length >= suffix && !strcmp(name + length - suffix, pattern);
}

static const struct hp_class *matching_ancestor(const struct hp_class *cls, const char *pattern)
{
    while (cls && !name_matches(cls->public.name, pattern))
        cls = cls->super;
    return cls;
}

/* Finds the last field of a path, and the object that has it. */
static bool find_field(const struct hprof_heap *heap, const struct hp_object *loader,
                       const struct field_path *path, struct hp_object *owner, struct hp_slot *slot)
{
    const struct hp_class *ancestor = matching_ancestor(loader->cls, path->loader_class);
    if (!ancestor)
        return false;
    *owner = *loader;
    *slot = hp_inherited_slot(loader->cls, ancestor, path->fields[0]);
    for (size_t i = 1; i < MAX_PATH_FIELDS && path->fields[i]; i++) {
        if (!hp_object_follow_slot(heap, owner, *slot, owner))
            return false;
        *slot = hp_class_slot(owner->cls, NULL, path->fields[i]);
    }
    return slot->type;
}

uint64_t hp_loader_parent(const struct hprof_heap *heap, const struct hp_object *loader)
{
    return hp_read_or_zero(heap, loader, hp_class_slot(loader->cls, LOADER_CLASS, "parent"));
}

/* ---- States ---- */

#define TOMCAT_LOADER ".catalina.loader.WebappClassLoaderBase"
#define JETTY_LOADER ".webapp.WebAppClassLoader"
#define FELIX_LOADER ".felix.framework.BundleWiringImpl$BundleClassLoader"
#define EQUINOX_LOADER "org.eclipse.osgi.internal.loader.EquinoxClassLoader"

/* The values of a field that mean one state. Each is printed and has a space on both sides. */
struct state_values {
    const char *values, *evidence;
};

static const struct state_record {
    struct field_path path;
    struct state_values dead, live;
} state_records[] = {
    {{TOMCAT_LOADER, {"state"}},
     {" STOPPING_PREP STOPPING STOPPED DESTROYING DESTROYED FAILED ", "Tomcat has stopped it"},
     {" STARTING_PREP STARTING STARTED ", "Tomcat has started it"}},
    /* The state is a number up to Jetty 9, and an enum constant from Jetty 10 on. */
    {{JETTY_LOADER, {"_context", "_state"}},
     {" -1 0 FAILED STOPPED ", "Jetty has stopped its context"},
     {" 1 2 STARTING STARTED ", "Jetty has started its context"}},
    {{FELIX_LOADER, {"m_wiring", "m_isDisposed"}},
     {" true ", "Felix has disposed of its wiring"},
     {" false ", "Felix uses its wiring"}},
    {{EQUINOX_LOADER, {"delegate", "wiring", "isValid"}},
     {" false ", "Equinox has invalidated its wiring"},
     {" true ", "Equinox uses its wiring"}},
    /* Few programs close their loaders, so an open one may be dead too. */
    {{URL_LOADER_CLASS, {"ucp", "closed"}}, {" true ", "it has been closed"}, {NULL, NULL}},
};

/* Prints a primitive or an enum constant. */
static bool read_state(const struct hprof_heap *heap, const struct hp_object *loader,
                       const struct field_path *path, char out[HP_SHORT_TEXT_SIZE])
{
    struct hp_object owner;
    struct hp_slot slot;
    uint64_t bits;
    if (heap->file.redacted || !find_field(heap, loader, path, &owner, &slot))
        return false;
    if (!hp_object_read(heap, &owner, slot, &bits))
        return false;
    if (slot.type == HPROF_TYPE_OBJECT)
        return hp_object_with_id(heap, bits, &owner) &&
               hp_enum_name(heap, &owner, out, HP_SHORT_TEXT_SIZE);
    hp_primitive_text(slot.type, bits, out);
    return true;
}

static bool has_value(const struct state_values *state, const char *value)
{
    char word[HP_SHORT_TEXT_SIZE + 2] = "";
    hp_append(word, sizeof word, " %s ", value);
    return state->values && strstr(state->values, word);
}

/* Any record of death decides. Jetty, for one, closes the old loader when it restarts a context. */
struct hp_loader_verdict hp_recorded_loader_state(const struct hprof_heap *heap,
                                                  const struct hp_object *loader)
{
    struct hp_loader_verdict verdict = {0};
    for (size_t i = 0; i < HP_COUNT(state_records); i++) {
        const struct state_record *record = &state_records[i];
        char value[HP_SHORT_TEXT_SIZE];
        if (record->live.values && matching_ancestor(loader->cls, record->path.loader_class))
            verdict.evidence = "its framework's record does not say";
        if (!read_state(heap, loader, &record->path, value))
            continue;
        if (has_value(&record->dead, value))
            return (struct hp_loader_verdict){HPROF_LOADER_DEAD, record->dead.evidence};
        if (has_value(&record->live, value))
            verdict = (struct hp_loader_verdict){HPROF_LOADER_LIVE, record->live.evidence};
    }
    return verdict;
}

/* ---- Names ---- */

/* The first of these that has a text names a loader. A list stands for its first element. */
static const struct field_path name_paths[] = {
    {TOMCAT_LOADER, {"resources", "context", "name"}},
    {JETTY_LOADER, {"_context", "_contextPath"}},
    {FELIX_LOADER, {"m_wiring", "m_revision", "m_symbolicName"}},
    {EQUINOX_LOADER, {"delegate", "wiring", "revision", "symbolicName"}},
    {LOADER_CLASS, {"name"}},
    {URL_LOADER_CLASS, {"ucp", "path"}},
};

/* Writes a string, or the path of a URL. */
static bool location_text(const struct hprof_heap *heap, const struct hp_object *object, char *out,
                          size_t capacity)
{
    return hp_object_text(heap, object, out, capacity) ||
           hp_field_text(heap, object, "path", out, capacity);
}

static bool read_name(const struct hprof_heap *heap, const struct hp_object *loader,
                      const struct field_path *path, char *out, size_t capacity)
{
    struct hp_object object;
    struct hp_slot slot;
    if (!find_field(heap, loader, path, &object, &slot))
        return false;
    if (!hp_object_follow_slot(heap, &object, slot, &object))
        return false;
    struct hp_entry_cursor entries;
    struct hp_entry first;
    if (hp_entries_begin(&entries, heap, &object, UINT64_MAX) &&
        !(hp_entries_next(&entries, &first) && hp_object_with_id(heap, first.value, &object)))
        return false;
    return location_text(heap, &object, out, capacity) && *out;
}

bool hp_loader_name(const struct hprof_heap *heap, const struct hp_object *loader, char *out,
                    size_t capacity)
{
    for (size_t i = 0; i < HP_COUNT(name_paths) && !heap->file.redacted; i++)
        if (read_name(heap, loader, &name_paths[i], out, capacity))
            return true;
    return false;
}

bool hp_class_code_source(const struct hprof_heap *heap, const struct hp_class *cls, char *out,
                          size_t capacity)
{
    struct hprof_record record;
    struct hp_object object;
    hp_class_record(heap, cls, &record);
    if (!hp_object_with_id(heap, record.as.class_dump.domain_id, &object))
        return false;
    if (!hp_object_follow(heap, &object, "codesource", &object))
        return false;
    if (!hp_object_follow(heap, &object, "location", &object))
        return false;
    return location_text(heap, &object, out, capacity);
}
