#include "heap/via.h"

#include "heap/scan/names.h"

#include <inttypes.h>

struct visitor {
    unsigned id_size;
    hp_via_fn *visit;
    void *context;
};

static bool offer(const struct visitor *visitor, enum hprof_via_kind kind, uint64_t target)
{
    return !target || visitor->visit(visitor->context, &(struct hp_via){kind, .target = target});
}

static bool each_of_class(const struct hprof_heap *heap, const struct hp_class *cls,
                          const struct visitor *visitor)
{
    struct hprof_record record;
    struct hprof_member member;
    hp_class_record(heap, cls, &record);
    for (uint64_t i = 0; hprof_members_next(&record.as.class_dump.statics, &member); i++) {
        struct hp_via via = {HPROF_VIA_STATIC, member.value, i, cls, .name_id = member.name_id};
        if (member.type == HPROF_TYPE_OBJECT && via.target &&
            !visitor->visit(visitor->context, &via))
            return false;
    }
    return offer(visitor, HPROF_VIA_SUPER, record.as.class_dump.super_id) &&
           offer(visitor, HPROF_VIA_LOADER, record.as.class_dump.loader_id) &&
           (heap->options.edges != HPROF_EDGES_GC ||
            (offer(visitor, HPROF_VIA_SIGNERS, record.as.class_dump.signers_id) &&
             offer(visitor, HPROF_VIA_DOMAIN, record.as.class_dump.domain_id)));
}

static bool is_referent(const struct hp_class *cls, const struct hp_field *field)
{
    return *field->name == 'r' && !strcmp(field->name, "referent") &&
           !strcmp(cls->public.name, "java.lang.ref.Reference");
}

static bool each_field(const struct hp_object *object, const struct visitor *visitor)
{
    uint64_t base = 0;
    for (const struct hp_class *cls = object->cls; cls; base += cls->own_packed, cls = cls->super) {
        for (uint32_t i = 0; i < cls->field_count; i++) {
            const struct hp_field *field = &cls->fields[i];
            uint64_t offset = base + field->offset;
            if (offset + visitor->id_size > object->count)
                return true;
            if (field->type != HPROF_TYPE_OBJECT)
                continue;
            struct hp_via via = {
                HPROF_VIA_FIELD, hp_load_id(object->data + offset, visitor->id_size),
                offset,          cls,
                field->name,     .weak = is_referent(cls, field)};
            if (via.target && !visitor->visit(visitor->context, &via))
                return false;
        }
    }
    return true;
}

static bool each_element(struct hp_tail_data ids, const struct visitor *visitor)
{
    struct hp_via via = {.kind = HPROF_VIA_ELEMENT};
    for (; via.index < ids.count; via.index++)
        if ((via.target = hp_load_id(ids.data + via.index * visitor->id_size, visitor->id_size)) &&
            !visitor->visit(visitor->context, &via))
            return false;
    return true;
}

static bool each_pair(struct hp_tail_data ids, enum hprof_via_kind kind,
                      const struct visitor *visitor)
{
    unsigned id_size = visitor->id_size;
    for (uint64_t i = 0; i < ids.count / 2; i++) {
        struct hp_via via = {kind, hp_load_id(ids.data + (2 * i + 1) * id_size, id_size), i,
                             .name_id = hp_load_id(ids.data + 2 * i * id_size, id_size)};
        if ((via.target && !visitor->visit(visitor->context, &via)) ||
            (kind == HPROF_VIA_VALUE && !offer(visitor, HPROF_VIA_KEY, via.name_id)))
            return false;
    }
    return true;
}

bool hp_each_via(const struct hprof_heap *heap, const struct hp_object *object, hp_via_fn *visit,
                 void *context)
{
    const struct visitor visitor = {heap->id_size, visit, context};
    const struct hp_tail_data *tails = object->extras.tails;
    bool go_on = true;
    if (object->as_class)
        go_on = each_of_class(heap, object->as_class, &visitor);
    else if (object->cls->public.element_type == HPROF_TYPE_OBJECT)
        go_on = each_element((struct hp_tail_data){object->data, object->count}, &visitor);
    else if (!object->cls->public.element_type)
        go_on = each_field(object, &visitor) &&
                each_pair(tails[HP_EXTRA_ATTRIBUTES], HPROF_VIA_ATTRIBUTE, &visitor) &&
                each_element(tails[HP_EXTRA_ITEMS], &visitor) &&
                each_pair(tails[HP_EXTRA_ENTRIES], HPROF_VIA_VALUE, &visitor);
    return go_on &&
           offer(&visitor, HPROF_VIA_CLASS, object->cls->record ? object->cls->public.id : 0);
}

struct match {
    uint64_t target;
    struct hp_via *via;
};

static bool match_via(void *context, const struct hp_via *via)
{
    const struct match *match = context;
    if (via->target != match->target)
        return true;
    *match->via = *via;
    return via->weak;
}

bool hp_find_via(const struct hprof_heap *heap, const struct hp_object *object, uint64_t target,
                 struct hp_via *via)
{
    *via = (struct hp_via){0};
    hp_each_via(heap, object, match_via, &(struct match){target, via});
    return via->target;
}

static void key_text(const struct hprof_heap *heap, uint64_t id, char out[HP_SHORT_TEXT_SIZE])
{
    struct hp_object key;
    if (!hp_object_with_id(heap, id, &key) || !hp_scalar_text(heap, &key, out))
        hp_primitive_text(HPROF_TYPE_OBJECT, id, out);
}

bool hp_via_text(struct hprof_heap *heap, const struct hp_via *via, bool any,
                 char out[HP_LABEL_SIZE])
{
    static const char *const fixed[] = {
        [HPROF_VIA_ROOT] = "<root>",       [HPROF_VIA_ATTRIBUTE] = "<attribute>",
        [HPROF_VIA_ELEMENT] = "[*]",       [HPROF_VIA_VALUE] = "[*]",
        [HPROF_VIA_KEY] = "<key>",         [HPROF_VIA_CLASS] = "<class>",
        [HPROF_VIA_SUPER] = "<super>",     [HPROF_VIA_LOADER] = "<loader>",
        [HPROF_VIA_SIGNERS] = "<signers>", [HPROF_VIA_DOMAIN] = "<protection domain>"};
    const char *name = via->kind == HPROF_VIA_FIELD    ? via->field
                       : via->kind == HPROF_VIA_STATIC ? hp_text(heap, via->name_id, "<static>")
                                                       : fixed[via->kind];
    char key[HP_SHORT_TEXT_SIZE];
    struct hp_object object;
    *out = '\0';
    if (via->kind == HPROF_VIA_ELEMENT && !any) {
        hp_append(out, HP_LABEL_SIZE, "[%" PRIu64 "]", via->index);
    } else if (via->kind == HPROF_VIA_VALUE && !any) {
        key_text(heap, via->name_id, key);
        hp_append(out, HP_LABEL_SIZE, "[%s]", key);
    } else if (name && !(via->kind == HPROF_VIA_ATTRIBUTE &&
                         hp_object_with_id(heap, via->name_id, &object) &&
                         hp_object_text(heap, &object, out, HP_LABEL_SIZE))) {
        hp_append(out, HP_LABEL_SIZE, "%s", name);
    }
    return name;
}

const char *hp_weakness(const struct hp_class *cls)
{
    return hp_class_ancestor(cls, "java.lang.ref.SoftReference")      ? "soft"
           : hp_class_ancestor(cls, "java.lang.ref.PhantomReference") ? "phantom"
           : hp_class_ancestor(cls, "java.lang.ref.FinalReference") ||
                   hp_class_ancestor(cls, "java.lang.ref.FinalizerReference")
               ? "final"
               : "weak";
}
