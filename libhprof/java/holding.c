#include "java/holding.h"

#include "base/append.h"
#include "index/offsets.h"
#include "java/class_names.h"
#include "java/collection.h"
#include "java/loaders.h"
#include "java/strings.h"
#include "java/threads.h"

#include <ctype.h>

#define NAME_PART_SIZE 128

/* The first prefix that matches decides. Other classes are storage if they are known containers. */
static const struct {
    const char *prefix;
    bool is_storage;
} packages[] = {
    /* An executor's own threads refer to it too, so its queue is the place to cut. */
    {"java.util.concurrent.ThreadPoolExecutor", false},
    {"java.util.concurrent.ScheduledThreadPoolExecutor$", true},
    {"java.util.concurrent.ScheduledThreadPoolExecutor", false},
    {"java.util.TaskQueue", false}, /* The same goes for the thread of a Timer. */
    {"java.util.logging.", false},
    {"java.lang.ClassValue$", true},
    {"com.github.benmanes.caffeine.cache.", true},
    {"com.google.common.cache.", true},
    {"clojure.lang.", true},
    {"scala.runtime.", true},
    {"org.python.core.PyDictionary", true},
    {"org.python.core.PyList", true},
    {"org.python.core.PyStringMap", true},
    {"org.apache.commons.collections", true},
    {"org.eclipse.collections.", true},
    {"it.unimi.dsi.fastutil.", true},
    {"gnu.trove.", true},
    {"com.carrotsearch.hppc.", true},
    {"org.jctools.", true},
    {"io.netty.util.collection.", true},
    {"io.netty.util.internal.shaded.org.jctools.", true},
    {"org.springframework.util.Concurrent", true},
    {"androidx.collection.", true},
};

static const char *const synthetic_prefixes[] = {"this$", "val$", "arg$", "f$", "$outer"};

static const struct {
    const char *class_name, *value, *name_space, *symbol, *name;
} clojure_var = {"clojure.lang.Var", "root", "ns", "sym", "name"};

#define CLOJURE_FUNCTION "clojure.lang.AFunction"
#define CLOJURE_RUNTIME "clojure.lang."
#define LAMBDA_MARKER "$$Lambda"

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* The fields of such a class are the variables that the function has captured. */
static bool is_compiled_clojure_function(const struct hp_class *cls)
{
    return hp_class_ancestor(cls, CLOJURE_FUNCTION) &&
           !starts_with(cls->public.name, CLOJURE_RUNTIME);
}

bool hp_is_storage_class(const struct hp_class *cls)
{
    if (cls->public.element_type || hp_is_lambda_class(cls) || is_compiled_clojure_function(cls))
        return true;
    for (size_t i = 0; i < HP_COUNT(packages); i++)
        if (starts_with(cls->public.name, packages[i].prefix))
            return packages[i].is_storage;
    return hp_is_library_container(cls->public.name) || hp_collection_kind(cls);
}

bool hp_is_variant_class(const struct hp_class *cls)
{
    if (!cls->super || !starts_with(cls->public.name, cls->super->public.name))
        return false;
    const char *rest = cls->public.name + strlen(cls->super->public.name);
    return rest[0] == '$' && isalpha((unsigned char)rest[1]);
}

bool hp_is_synthetic_field(const char *field_name)
{
    for (size_t i = 0; i < HP_COUNT(synthetic_prefixes); i++)
        if (starts_with(field_name, synthetic_prefixes[i]))
            return true;
    return false;
}

bool hp_is_thread_local_class(const struct hp_class *cls)
{
    return hp_class_ancestor(cls, "java.lang.ThreadLocal");
}

bool hp_is_thread_local_edge(const struct hp_object *source, const struct hp_edge *edge)
{
    return edge->field && !strcmp(edge->field->public.name, "value") &&
           hp_is_thread_local_entry(source->cls);
}

bool hp_is_pending_reference(const struct hprof_heap *heap, const struct hp_object *object)
{
    struct hp_object next;
    return hp_class_ancestor(object->cls, "java.lang.ref.Reference") &&
           hp_object_follow(heap, object, "discovered", &next);
}

bool hp_is_variable_class(const struct hp_class *cls)
{
    return !strcmp(cls->public.name, clojure_var.class_name);
}

bool hp_variable_name(const struct hprof_heap *heap, const struct hp_object *source,
                      const struct hp_edge *edge, char *out, size_t capacity)
{
    if (!edge->field || !hp_is_variable_class(source->cls) ||
        strcmp(edge->field->public.name, clojure_var.value) != 0)
        return false;
    struct hp_object symbol, name_space;
    char name[NAME_PART_SIZE], prefix[NAME_PART_SIZE];
    if (!hp_object_follow(heap, source, clojure_var.symbol, &symbol) ||
        !hp_field_text(heap, &symbol, clojure_var.name, name, sizeof name))
        return false;
    if (!hp_object_follow(heap, source, clojure_var.name_space, &name_space) ||
        !hp_object_follow(heap, &name_space, clojure_var.name, &symbol) ||
        !hp_field_text(heap, &symbol, clojure_var.name, prefix, sizeof prefix))
        return false;
    *out = '\0';
    hp_append(out, capacity, "#'%s/%s", prefix, name);
    return true;
}

/* The compiler turns my-app/do-it into my_app$do_it, and numbers anonymous functions fn__123. */
static void append_clojure_name(const char *name, char *out, size_t capacity)
{
    while (*name) {
        if (name[0] == '_' && name[1] == '_' && isdigit((unsigned char)name[2])) {
            name += 2 + strspn(name + 2, "0123456789");
            continue;
        }
        size_t plain = strcspn(name, "$_");
        if (plain)
            hp_append(out, capacity, "%.*s", (int)plain, name);
        else
            hp_append(out, capacity, "%s", *name == '$' ? "/" : "-");
        name += hp_max(plain, 1);
    }
}

void hp_source_name(const struct hp_class *cls, bool simple, char *out, size_t capacity)
{
    const char *name = cls->public.name, *lambda = strstr(name, LAMBDA_MARKER);
    const char *end = lambda ? lambda : name + strlen(name);
    *out = '\0';
    if (is_compiled_clojure_function(cls)) {
        append_clojure_name(name, out, capacity);
        return;
    }
    for (const char *at = name; simple && at < end; at++)
        if (*at == '.')
            name = at + 1;
    hp_append(out, capacity, "%s%.*s", lambda ? "lambda in " : "", (int)(end - name), name);
}
