#include "writer/class.h"

#include "base/options.h"
#include "writer/java.h"
#include "writer/metadata.h"
#include "writer/record.h"

_Static_assert(sizeof(struct hp_declared_class) <= sizeof(struct hprof_writer_class),
               "a class has outgrown its handle");
_Static_assert(HPROF_CONTENDED_ALONE == HP_GROUP_ALONE, "groups go to the layout as they are");

/*
 * A class may have 65535 fields, and the writer has no memory for that many offsets. It keeps a
 * window of them, and computes the layout again whenever the window moves.
 */
#define WINDOW_FIELDS 256

struct placement {
    const struct hprof_vm_layout *vm;
    const struct hprof_class_spec *spec;
    struct hp_layout_state inherited;
    size_t first; /* the index of the field at offsets[0] */
    uint32_t offsets[WINDOW_FIELDS];
};

static struct hp_layout_field placed_field(void *context, uint32_t index)
{
    const struct hprof_field_spec *field = &((struct placement *)context)->spec->fields[index];
    return (struct hp_layout_field){field->type, field->group};
}

static void keep_offset(void *context, uint32_t index, uint32_t offset)
{
    struct placement *placement = context;
    if (index - placement->first < WINDOW_FIELDS)
        placement->offsets[index - placement->first] = offset;
}

static struct hp_layout_state lay_out(struct placement *placement)
{
    struct hp_layout_state state = placement->inherited;
    hp_layout_extend(
        placement->vm, &state,
        &(struct hp_layout_class){.field_count = (uint32_t)placement->spec->field_count,
                                  .contended = placement->spec->contended,
                                  .field = placed_field,
                                  .place = keep_offset,
                                  .context = placement});
    return state;
}

static uint32_t laid_out_offset(void *context, size_t index)
{
    struct placement *placement = context;
    if (index - placement->first >= WINDOW_FIELDS) {
        placement->first = index;
        lay_out(placement);
    }
    return placement->offsets[index - placement->first];
}

static uint32_t explicit_offset(void *context, size_t index)
{
    return ((struct placement *)context)->spec->fields[index].offset;
}

static unsigned extra_count(const struct hprof_class_spec *spec)
{
    return (unsigned)__builtin_popcount(spec->extras);
}

static bool is_array_name(const char *name)
{
    size_t length = strlen(name);
    return *name == '[' || (length > 2 && !strcmp(name + length - 2, "[]"));
}

static bool check_member(struct hprof_writer *writer, const struct hprof_class_spec *spec,
                         const char *name, enum hprof_type type)
{
    if (!name || !*name || !hp_type_width(type, writer->id_size))
        return hp_misuse(writer, "a field needs a name and a type of enum hprof_type", spec->name);
    return true;
}

static bool check_spec(struct hprof_writer *writer, const struct hprof_class_spec *spec)
{
    if (!spec->name || !*spec->name)
        return hp_misuse(writer, "a class needs a name", NULL);
    if ((spec->field_count && !spec->fields) || (spec->static_count && !spec->statics))
        return hp_misuse(writer, "a class counts fields or statics whose list is null", spec->name);
    if (spec->extras >> HP_EXTRA_COUNT)
        return hp_misuse(writer, "a class has an unknown extra", spec->name);
    if (spec->field_count > UINT16_MAX - extra_count(spec) || spec->static_count > UINT16_MAX)
        return hp_writer_fail(writer, HPROF_ERROR_LIMIT,
                              "a class cannot have over 65535 fields or statics", spec->name);
    if (is_array_name(spec->name) && (spec->field_count || spec->extras || spec->instance_size))
        return hp_misuse(writer, "an array class has no fields, extras or size", spec->name);
    for (size_t i = 0; i < spec->field_count; i++)
        if (!check_member(writer, spec, spec->fields[i].name, spec->fields[i].type))
            return false;
    for (size_t i = 0; i < spec->static_count; i++)
        if (!check_member(writer, spec, spec->statics[i].name, spec->statics[i].type))
            return false;
    return !spec->super || hp_class_of_handle(writer, spec->super);
}

static void add_up_fields(const struct hprof_writer *writer, struct hp_declared_class *cls)
{
    const struct hprof_class_spec *spec = &cls->spec;
    for (unsigned extra = 0; extra < HP_EXTRA_COUNT; extra++)
        if (spec->extras >> extra & 1)
            cls->extra_bytes += hp_type_width(hp_extra_type(extra), writer->id_size);
    cls->packed_length = cls->extra_bytes;
    cls->value_count = spec->field_count;
    for (size_t i = 0; i < spec->field_count; i++) {
        cls->packed_length += hp_type_width(spec->fields[i].type, writer->id_size);
        cls->field_bytes += hp_type_width(spec->fields[i].type, writer->dump->vm.reference);
    }
    const struct hp_declared_class *super = cls->super;
    if (super) {
        cls->next_with_values =
            super->spec.field_count || super->extra_bytes ? super : super->next_with_values;
        cls->packed_length += super->packed_length;
        cls->value_count += super->value_count;
        cls->field_bytes += super->field_bytes;
    }
}

static bool has_explicit_offsets(const struct hprof_class_spec *spec)
{
    for (size_t i = 0; i < spec->field_count; i++)
        if (spec->fields[i].offset == HPROF_NO_OFFSET)
            return false;
    return true;
}

static bool fields_fit_size(const struct hprof_vm_layout *vm, const struct hp_declared_class *cls)
{
    const struct hprof_class_spec *spec = &cls->spec;
    for (size_t i = 0; i < spec->field_count; i++) {
        uint64_t offset = spec->fields[i].offset == HPROF_NO_OFFSET ? 0 : spec->fields[i].offset;
        if (offset + hp_type_width(spec->fields[i].type, vm->reference) > spec->instance_size)
            return false;
    }
    if (cls->field_bytes > spec->instance_size)
        return false;
    bool inherits_fields = cls->super && cls->super->value_count;
    return !inherits_fields || cls->super->spec.instance_size <= spec->instance_size;
}

/* Checks the size that the caller gave, or computes one, and writes the class's metadata. */
static bool size_class(struct hprof_writer *writer, struct hp_declared_class *cls)
{
    struct hprof_class_spec *spec = &cls->spec;
    struct placement placement = {.vm = &writer->dump->vm, .spec = spec};
    bool is_explicit = spec->instance_size;
    bool has_offsets = !is_explicit || has_explicit_offsets(spec);
    hp_layout_begin(placement.vm, &cls->layout);
    if (is_explicit) {
        cls->layout.end = cls->layout.fields_end = spec->instance_size;
    } else if (!cls->is_array) {
        placement.inherited = cls->super ? cls->super->layout : cls->layout;
        cls->layout = lay_out(&placement);
        spec->instance_size = hp_layout_instance_size(placement.vm, &cls->layout);
    }
    if (is_explicit && !fields_fit_size(placement.vm, cls))
        return hp_misuse(writer, "instance_size is too small for the fields", spec->name);
    if (spec->instance_size > INT32_MAX || cls->packed_length > INT32_MAX)
        return hp_writer_fail(writer, HPROF_ERROR_LIMIT,
                              "a class's size must be below 2 GiB; use HPROF_EXTRA_SIZE",
                              spec->name);
    bool own_offsets_known = !spec->field_count || (is_explicit && has_offsets);
    bool inherited_offsets_known = !cls->super || cls->super->has_memory_layout;
    cls->has_memory_layout = !cls->is_array && own_offsets_known && inherited_offsets_known;
    struct hprof_class_note metadata = {.id = spec->id,
                                        .instance_size = spec->instance_size,
                                        .mirror_size = spec->mirror_size,
                                        .extras = spec->extras,
                                        .offset_count = has_offsets ? spec->field_count : 0};
    hp_write_class_metadata(writer, &metadata, is_explicit ? explicit_offset : laid_out_offset,
                            &placement);
    return true;
}

static void write_member_names(struct hprof_writer *writer, struct hp_declared_class *cls)
{
    cls->first_name_id = writer->dump->next_string_id;
    for (size_t i = 0; i < cls->spec.static_count; i++)
        hp_write_string(writer, cls->spec.statics[i].name);
    for (unsigned extra = 0; extra < HP_EXTRA_COUNT; extra++)
        if (cls->spec.extras >> extra & 1)
            hp_write_string(writer, hp_extra_names[extra]);
    for (size_t i = 0; i < cls->spec.field_count; i++)
        hp_write_string(writer, cls->spec.fields[i].name);
}

/* Gives the class a copy plan if it is small and has no extras. */
static void make_copy_plan(const struct hprof_writer *writer, struct hp_declared_class *cls)
{
    if (!cls->has_memory_layout || writer->dump->vm.reference != writer->id_size)
        return;
    if (cls->value_count > HP_MAX_PLANNED_FIELDS || cls->spec.instance_size > UINT16_MAX)
        return;
    struct hp_field_copy *copy = cls->plan.copies;
    for (const struct hp_declared_class *each = cls; each; each = each->next_with_values) {
        if (each->extra_bytes)
            return;
        const struct hprof_field_spec *field = each->spec.fields;
        for (size_t left = each->spec.field_count; left; left--, field++)
            *copy++ = (struct hp_field_copy){(uint16_t)field->offset,
                                             (uint16_t)hp_type_width(field->type, writer->id_size)};
    }
    cls->plan.length = (uint32_t)hp_instance_length(writer->id_size, cls->packed_length);
}

static void register_class(struct hp_dump *dump, struct hp_declared_class *cls)
{
    enum hp_java_class java = hp_java_class_named(cls->spec.name);
    if (java < HP_JAVA_TAIL && !dump->java_ids[java])
        dump->java_ids[java] = cls->spec.id;
    dump->has_tails |= !!(cls->spec.extras & ~(HPROF_EXTRA_SIZE | HPROF_EXTRA_TEXT));
    *(dump->last_class ? &dump->last_class->next : &dump->classes) = cls;
    dump->last_class = cls;
    cls->spec.name = NULL;
    cls->cookie = dump->cookie;
}

uint64_t hprof_write_class(struct hprof_writer *writer, struct hprof_writer_class *handle,
                           const struct hprof_class_spec *spec)
{
    struct hp_declared_class *cls = (void *)handle;
    if (!hp_check_declaring(writer))
        return 0;
    if (!cls || !spec)
        return hp_misuse(writer, "a class needs a handle and a spec", NULL);
    memset(cls, 0, sizeof *cls);
    if (!hp_options_copy(&cls->spec, sizeof cls->spec, spec))
        return hp_misuse(writer, HP_BAD_OPTIONS, NULL);
    if (!check_spec(writer, &cls->spec))
        return 0;
    cls->spec.id = cls->spec.id ? cls->spec.id : hp_new_id(writer);
    cls->super = (const void *)cls->spec.super;
    cls->is_array = is_array_name(cls->spec.name);
    add_up_fields(writer, cls);
    if (!size_class(writer, cls))
        return 0;
    make_copy_plan(writer, cls);
    cls->serial = hp_load_class(writer, cls->spec.id, cls->spec.name);
    write_member_names(writer, cls);
    register_class(writer->dump, cls);
    return cls->spec.id;
}

uint64_t hprof_writer_class_size(const struct hprof_writer_class *cls)
{
    return ((const struct hp_declared_class *)(const void *)cls)->spec.instance_size;
}

static struct hprof_raw_member declared_member(const void *context, enum hp_class_dump_list list,
                                               size_t index)
{
    const struct hp_declared_class *cls = context;
    const struct hprof_class_spec *spec = &cls->spec;
    if (list == HP_LIST_STATICS)
        return (struct hprof_raw_member){cls->first_name_id + index, spec->statics[index].type,
                                         spec->statics[index].value};
    uint64_t name_id = cls->first_name_id + spec->static_count + index;
    if (index >= extra_count(spec))
        return (struct hprof_raw_member){name_id, spec->fields[index - extra_count(spec)].type, 0};
    bool is_size = index == 0 && spec->extras & HPROF_EXTRA_SIZE;
    return (struct hprof_raw_member){name_id, is_size ? HPROF_TYPE_LONG : HPROF_TYPE_OBJECT, 0};
}

static void dump_class(struct hprof_writer *writer, const struct hp_declared_class *cls)
{
    const struct hprof_class_spec *spec = &cls->spec;
    uint64_t object_id = writer->dump->java_ids[HP_JAVA_OBJECT];
    uint64_t default_super_id = spec->id == object_id ? 0 : object_id;
    struct hprof_raw_class raw = {.id = spec->id,
                                  .super_id = cls->super ? cls->super->spec.id : default_super_id,
                                  .loader_id = spec->loader_id,
                                  .signers_id = spec->signers_id,
                                  .domain_id = spec->domain_id,
                                  .trace_serial = HP_EMPTY_TRACE,
                                  .instance_size = (uint32_t)(writer->dump->options.classic_sizes
                                                                  ? cls->packed_length
                                                                  : spec->instance_size),
                                  .static_count = spec->static_count,
                                  .field_count = extra_count(spec) + spec->field_count};
    hp_write_class_dump(writer, &raw, declared_member, cls);
    if (!spec->loader_id && !spec->unrooted)
        hp_write_root(writer, HPROF_ROOT_STICKY_CLASS, spec->id, 0, 0);
}

void hp_dump_classes(struct hprof_writer *writer)
{
    const struct hp_dump *dump = writer->dump;
    uint32_t serial = 0;
    bool object_has_fields = false, object_is_implied = false;
    for (const struct hp_declared_class *cls = dump->classes; cls; cls = cls->next) {
        /* A handle that was declared twice breaks the sequence of serials. */
        if (cls->serial != ++serial || cls->cookie != dump->cookie) {
            hp_misuse(writer, "each class needs a handle of its own that outlives the dump", NULL);
            return;
        }
        if (cls->spec.id == dump->java_ids[HP_JAVA_OBJECT])
            object_has_fields = cls->packed_length;
        else
            object_is_implied |= !cls->super && !cls->is_array;
        dump_class(writer, cls);
    }
    if (object_has_fields && object_is_implied)
        hp_misuse(writer, "if java.lang.Object has fields, every class must name its super", NULL);
}
