#include "writer/java.h"

#include "writer/metadata.h"
#include "writer/record.h"

static const struct {
    const char *name, *source_name; /* only arrays have a source name */
} classes[HP_JAVA_COUNT] = {
    [HP_JAVA_OBJECT] = {"java/lang/Object", NULL},
    [HP_JAVA_CLASS] = {"java/lang/Class", NULL},
    [HP_JAVA_STRING] = {"java/lang/String", NULL},
    [HP_JAVA_LOADER] = {"java/lang/ClassLoader", NULL},
    /* VisualVM computes no retained sizes unless all five reference classes exist. */
    [HP_JAVA_REFERENCE] = {"java/lang/ref/Reference", NULL},
    [HP_JAVA_SOFT] = {"java/lang/ref/SoftReference", NULL},
    [HP_JAVA_WEAK] = {"java/lang/ref/WeakReference", NULL},
    [HP_JAVA_FINAL] = {"java/lang/ref/FinalReference", NULL},
    [HP_JAVA_PHANTOM] = {"java/lang/ref/PhantomReference", NULL},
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

/* Compares two class names, of which the first may have dots in place of slashes. */
static bool is_same_name(const char *name, const char *with_slashes)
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
    while (java < HP_JAVA_COUNT && !is_same_name(name, classes[java].name) &&
           !is_same_name(name, classes[java].source_name))
        java++;
    return java;
}

static bool has_referent(enum hp_java_class java)
{
    return java >= HP_JAVA_REFERENCE && java <= HP_JAVA_PHANTOM;
}

static uint32_t real_size(const struct hprof_vm_layout *vm, enum hp_java_class java)
{
    uint64_t end =
        has_referent(java) ? hp_align(vm->header, vm->reference) + vm->reference : vm->header;
    return classes[java].source_name ? 0 : (uint32_t)hp_align(end, vm->alignment);
}

void hp_declare_java_classes(struct hprof_writer *writer)
{
    struct hp_dump *dump = writer->dump;
    for (enum hp_java_class java = 0; java < HP_JAVA_COUNT; java++) {
        bool wanted = java == HP_JAVA_TAIL ? dump->has_tails : !dump->options.bare;
        if (!wanted || dump->java_ids[java])
            continue;
        struct hprof_class_note metadata = {.id = hp_new_id(writer),
                                            .instance_size = real_size(&dump->vm, java),
                                            .helper = java == HP_JAVA_TAIL};
        hp_write_class_metadata(writer, &metadata, NULL, NULL);
        hp_load_class(writer, metadata.id, classes[java].name);
        if (java == HP_JAVA_REFERENCE)
            dump->referent_name_id = hp_write_string(writer, "referent");
        dump->java_ids[java] = metadata.id;
        dump->java_added |= 1u << java;
    }
}

static void dump_java_class(struct hprof_writer *writer, enum hp_java_class java)
{
    const struct hp_dump *dump = writer->dump;
    struct hprof_raw_member referent = {dump->referent_name_id, HPROF_TYPE_OBJECT, 0};
    bool extends_reference = has_referent(java) && java != HP_JAVA_REFERENCE;
    uint64_t super_id = dump->java_ids[extends_reference ? HP_JAVA_REFERENCE : HP_JAVA_OBJECT];
    uint32_t classic_size = has_referent(java) ? writer->id_size : 0;
    struct hprof_raw_class cls = {
        .size = sizeof cls,
        .id = dump->java_ids[java],
        .super_id = java == HP_JAVA_OBJECT ? 0 : super_id,
        .trace_serial = HP_EMPTY_TRACE,
        .instance_size = dump->options.classic_sizes ? classic_size : real_size(&dump->vm, java),
        .fields = &referent,
        .field_count = java == HP_JAVA_REFERENCE};
    hp_write_class_dump(writer, &cls, hp_listed_member, &cls);
    hp_write_root(writer, HPROF_ROOT_STICKY_CLASS, cls.id, 0, 0);
}

void hp_dump_java_classes(struct hprof_writer *writer)
{
    for (enum hp_java_class java = 0; java < HP_JAVA_COUNT; java++)
        if (writer->dump->java_added >> java & 1)
            dump_java_class(writer, java);
}
