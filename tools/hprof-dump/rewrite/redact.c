/* Which primitive values redaction spares: those that give sizes, and that no program sets. */
#include <stdlib.h>
#include <string.h>

#include "hprof-dump/rewrite/job.h"

struct spared {
    const char *cls;
    const char *name; /* one that ends in _ is a prefix */
};

static const struct spared spared_statics[] = {
    {"sun.misc.Unsafe", "ARRAY_"},
    {"sun.misc.Unsafe", "ADDRESS_SIZE"},
    {"jdk.internal.misc.Unsafe", "ARRAY_"},
    {"jdk.internal.misc.Unsafe", "ADDRESS_SIZE"},
    {"jdk.internal.misc.UnsafeConstants", "ADDRESS_SIZE0"},
    {"jdk.internal.misc.UnsafeConstants", "BIG_ENDIAN"},
    {"java.lang.StringUTF16", "HI_BYTE_SHIFT"},
    {0},
};

static const struct spared spared_fields[] = {
    {"jdk.internal.vm.StackChunk", "size"},
    {0},
};

static bool is_spared(const struct job *job, const struct spared *list, const struct job_class *cls,
                      uint64_t name_id)
{
    const struct job_string *name = id_table_find(&job->strings, name_id);
    if (!name || !name->text.at)
        return false;
    for (; list->cls; list++)
        if (!strcmp(cls->cls->name, list->cls) &&
            (span_ends(span_of(list->name), "_") ? span_starts(name->text, list->name)
                                                 : span_equals(name->text, list->name)))
            return true;
    return false;
}

bool static_survives(const struct job *job, const struct job_class *cls,
                     const struct hprof_member *member)
{
    return is_spared(job, spared_statics, cls, member->name_id);
}

static uint8_t *mark_own_fields(const struct job *job, const struct job_class *cls, uint8_t *bits)
{
    struct hprof_members fields = cls->dump.as.class_dump.fields;
    bool is_own_size = cls->extras & HPROF_EXTRA_SIZE;
    for (struct hprof_member field; hprof_members_next(&fields, &field); is_own_size = false) {
        bool kept = field.type == HPROF_TYPE_OBJECT || is_own_size ||
                    is_spared(job, spared_fields, cls, field.name_id);
        memset(bits, kept ? 0xff : 0, value_width(job, field.type));
        bits += value_width(job, field.type);
    }
    return bits;
}

bool redact_instance(const struct job *job, struct job_class *cls, uint8_t *packed)
{
    if (!cls->kept_bits) {
        uint8_t *bits = cls->kept_bits = allocate((size_t)cls->packed_bytes + 1, 1);
        if (!bits)
            return false;
        for (const struct job_class *level = cls; level; level = super_of(job, level))
            bits = mark_own_fields(job, level, bits);
    }
    for (size_t i = 0; i < cls->packed_bytes; i++)
        packed[i] &= cls->kept_bits[i];
    return true;
}
