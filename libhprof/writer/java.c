/* The classes that MAT and VisualVM look for by name, so that a runtime need not know of them. */
#include "writer/declare.h"
#include "writer/metadata.h"

static const struct {
    const char *name, *source_name; /* the second for arrays only */
} classes[HP_JAVA_COUNT] = {
    [HP_JAVA_OBJECT] = {"java/lang/Object", NULL},
    [HP_JAVA_CLASS] = {"java/lang/Class", NULL},
    [HP_JAVA_STRING] = {"java/lang/String", NULL},
    [HP_JAVA_LOADER] = {"java/lang/ClassLoader", NULL},
    [HP_JAVA_OBJECT_ARRAY] = {"[Ljava/lang/Object;", "java/lang/Object[]"},
    [HPROF_TYPE_BOOLEAN] = {"[Z", "boolean[]"},
    [HPROF_TYPE_CHAR] = {"[C", "char[]"},
    [HPROF_TYPE_FLOAT] = {"[F", "float[]"},
    [HPROF_TYPE_DOUBLE] = {"[D", "double[]"},
    [HPROF_TYPE_BYTE] = {"[B", "byte[]"},
    [HPROF_TYPE_SHORT] = {"[S", "short[]"},
    [HPROF_TYPE_INT] = {"[I", "int[]"},
    [HPROF_TYPE_LONG] = {"[J", "long[]"},
    [HP_JAVA_TAIL] = {"[Llibhprof/Tail;", "libhprof/Tail[]"},
};

static bool spells(const char *name, const char *with_slashes)
{
    if (!with_slashes)
        return false;
    while (*name && (*name == '.' ? '/' : *name) == *with_slashes)
        name++, with_slashes++;
    return !*name && !*with_slashes;
}

enum hp_java_class hp_java_class_named(const char *name)
{
    enum hp_java_class java = 0;
    while (java < HP_JAVA_COUNT && !spells(name, classes[java].name) &&
           !spells(name, classes[java].source_name))
        java++;
    return java;
}

static uint32_t real_size(const struct hp_dump *dump, enum hp_java_class java)
{
    struct hp_layout_state no_fields;
    hp_layout_begin(&dump->vm, &no_fields);
    return classes[java].source_name ? 0 : (uint32_t)hp_layout_instance_size(&dump->vm, &no_fields);
}

void hp_declare_java_classes(struct hprof_writer *writer)
{
    struct hp_dump *dump = writer->dump;
    for (enum hp_java_class java = 0; java < HP_JAVA_COUNT; java++) {
        bool wanted = java == HP_JAVA_TAIL ? dump->has_tails : !dump->options.bare;
        if (!wanted || dump->java_ids[java])
            continue;
        struct hprof_class_note note = {.id = hp_new_id(writer),
                                        .instance_size = real_size(dump, java),
                                        .helper = java == HP_JAVA_TAIL};
        hp_write_class_note(writer, &note, NULL, NULL);
        hp_load_class(writer, note.id, classes[java].name);
        dump->java_ids[java] = note.id;
        dump->java_added |= 1u << java;
    }
}

void hp_dump_java_classes(struct hprof_writer *writer)
{
    const struct hp_dump *dump = writer->dump;
    for (enum hp_java_class java = 0; java < HP_JAVA_COUNT; java++) {
        if (!(dump->java_added >> java & 1))
            continue;
        struct hprof_raw_class cls = {
            .id = dump->java_ids[java],
            .super_id = java == HP_JAVA_OBJECT ? 0 : dump->java_ids[HP_JAVA_OBJECT],
            .trace_serial = HP_EMPTY_TRACE,
            .instance_size = dump->options.classic_sizes ? 0 : real_size(dump, java)};
        hp_write_class_dump(writer, &cls, NULL, NULL);
        hprof_raw_root(writer, HPROF_ROOT_STICKY_CLASS, cls.id, 0, 0);
    }
}
