#include "java/properties.h"

#include "base/append.h"
#include "model/class_table.h"

#define SYSTEM_CLASS "java.lang.System"
#define PROPERTIES_CLASS "java.util.Properties"
#define LAUNCHER_CLASS "sun.launcher.LauncherHelper"
#define MAX_TABLES 8 /* The defaults of a table may have defaults. */
#define KNOWN_NAME_SIZE 32

/* A program cannot change these, unlike the property. The first exists from JDK 9 on. */
static const struct {
    const char *class_name, *name;
} version_statics[] = {
    {"java.lang.VersionProps", "java_version"},
    {"java.lang.VersionProps", "JAVA_VERSION"},
    {"sun.misc.Version", "java_version"},
};

static bool static_object(const struct hprof_heap *heap, const char *class_name, const char *name,
                          struct hp_object *object)
{
    struct hprof_member member;
    if (!hp_class_static(heap, hp_class_named(heap, class_name), name, &member))
        return false;
    return member.type == HPROF_TYPE_OBJECT && hp_object_with_id(heap, member.value, object);
}

static bool string_with_id(const struct hprof_heap *heap, uint64_t id, struct hp_string *string)
{
    struct hp_object object;
    return hp_object_with_id(heap, id, &object) && hp_string_of(heap, &object, string);
}

void hp_properties_begin(struct hp_property_cursor *cursor, const struct hprof_heap *heap)
{
    *cursor = (struct hp_property_cursor){.heap = heap};
    /* Android used the second name while its libraries came from Apache Harmony. */
    if (!static_object(heap, SYSTEM_CLASS, "props", &cursor->table) &&
        !static_object(heap, SYSTEM_CLASS, "systemProperties", &cursor->table))
        return;
    cursor->tables_left = MAX_TABLES;
    hp_entries_begin(&cursor->entries, heap, &cursor->table, UINT64_MAX);
}

static void move_to_defaults(struct hp_property_cursor *cursor)
{
    struct hp_slot slot = hp_class_slot(cursor->table.cls, PROPERTIES_CLASS, "defaults");
    cursor->tables_left--;
    if (hp_object_follow_slot(cursor->heap, &cursor->table, slot, &cursor->table))
        hp_entries_begin(&cursor->entries, cursor->heap, &cursor->table, UINT64_MAX);
    else
        cursor->tables_left = 0;
}

bool hp_properties_next(struct hp_property_cursor *cursor, struct hp_property *property)
{
    while (cursor->tables_left) {
        struct hp_entry entry;
        if (!hp_entries_next(&cursor->entries, &entry))
            move_to_defaults(cursor);
        else if (string_with_id(cursor->heap, entry.key, &property->name) &&
                 string_with_id(cursor->heap, entry.value, &property->value))
            return true;
    }
    return false;
}

static bool property_text(const struct hprof_heap *heap, const char *name, char *out,
                          size_t capacity)
{
    struct hp_property_cursor cursor;
    hp_properties_begin(&cursor, heap);
    for (struct hp_property property; hp_properties_next(&cursor, &property);) {
        char found[KNOWN_NAME_SIZE];
        hp_string_text(&property.name, found, sizeof found);
        if (!strcmp(found, name)) {
            hp_string_text(&property.value, out, capacity);
            return true;
        }
    }
    return false;
}

bool hp_java_version(const struct hprof_heap *heap, char *out, size_t capacity)
{
    for (size_t i = 0; i < HP_COUNT(version_statics); i++) {
        struct hp_object text;
        if (static_object(heap, version_statics[i].class_name, version_statics[i].name, &text) &&
            hp_object_text(heap, &text, out, capacity))
            return true;
    }
    /* Android has no JDK, and says so with the version 0. */
    if (property_text(heap, "java.version", out, capacity))
        return strcmp(out, "0") != 0;
    /* JDK 5 leaves shared strings out of its dumps, but its VM has the version of the JDK. */
    return property_text(heap, "java.vm.version", out, capacity) && !strncmp(out, "1.", 2);
}

/* From JDK 8 on, the launcher keeps the class. Its command line may name only a jar. */
bool hp_main_class(const struct hprof_heap *heap, char *out, size_t capacity)
{
    struct hp_object main_class;
    if (static_object(heap, LAUNCHER_CLASS, "appClass", &main_class) && main_class.as_class) {
        *out = '\0';
        hp_append(out, capacity, "%s", main_class.as_class->public.name);
        return true;
    }
    if (!property_text(heap, "sun.java.command", out, capacity))
        return false;
    out[strcspn(out, " ")] = '\0';
    return hp_class_named(heap, out) != NULL;
}
