#include "java/references.h"

#include "java/java.h"
#include "model/class_table.h"
#include "model/vm_names.h"

#define QUEUE_CLASS "java.lang.ref.ReferenceQueue"
#define ENQUEUED_STATIC "ENQUEUED"
#define UNENQUEUED_STATIC "sQueueNextUnenqueued"
#define QUEUE_FIELD "queue"
#define QUEUE_NEXT_FIELD "queueNext"

static const struct reference_class {
    const char *name;
    enum hprof_reference_kind kind;
    const char *zombie_field;
} reference_classes[] = {
    {"java.lang.ref.SoftReference", HPROF_REFERENCE_SOFT, NULL},
    {"java.lang.ref.WeakReference", HPROF_REFERENCE_WEAK, NULL},
    {"java.lang.ref.FinalReference", HPROF_REFERENCE_FINAL, NULL},
    {"java.lang.ref.FinalizerReference", HPROF_REFERENCE_FINAL, "zombie"}, /* This is Android's. */
    {"java.lang.ref.PhantomReference", HPROF_REFERENCE_PHANTOM, NULL},
};

const char *hprof_reference_kind_name(enum hprof_reference_kind kind)
{
    static const char *const names[HP_REFERENCE_KINDS] = {
        [HPROF_REFERENCE_SOFT] = "soft",
        [HPROF_REFERENCE_WEAK] = "weak",
        [HPROF_REFERENCE_FINAL] = "final",
        [HPROF_REFERENCE_PHANTOM] = "phantom",
    };
    return (unsigned)kind < HP_COUNT(names) ? names[kind] : NULL;
}

static const struct reference_class *find_row(const struct hp_class *cls)
{
    for (size_t i = 0; i < HP_COUNT(reference_classes); i++)
        if (hp_class_ancestor(cls, reference_classes[i].name))
            return &reference_classes[i];
    return NULL;
}

enum hprof_reference_kind hp_reference_kind(const struct hp_class *cls)
{
    const struct reference_class *row = find_row(cls);
    return row ? row->kind : HPROF_REFERENCE_WEAK;
}

const char *hp_weakness(const struct hp_class *cls)
{
    return hprof_reference_kind_name(hp_reference_kind(cls));
}

bool hp_reference_layout(const struct hp_class *cls, struct hp_reference_layout *layout)
{
    const struct reference_class *row = find_row(cls);
    if (!row)
        return false;
    *layout = (struct hp_reference_layout){
        .kind = row->kind,
        .referent = hp_class_referent(cls),
        .queue = hp_class_slot(cls, HP_REFERENCE_CLASS, QUEUE_FIELD),
        .queue_next = hp_class_slot(cls, HP_REFERENCE_CLASS, QUEUE_NEXT_FIELD),
    };
    if (row->zombie_field)
        layout->zombie = hp_class_slot(cls, row->name, row->zombie_field);
    return true;
}

static uint64_t queue_static(const struct hprof_heap *heap, const char *name)
{
    struct hprof_member member;
    const struct hp_class *queue = hp_class_named(heap, QUEUE_CLASS);
    return hp_class_static(heap, queue, name, &member) ? member.value : 0;
}

struct hp_reference_queues hp_reference_queues(const struct hprof_heap *heap)
{
    const struct hp_class *reference = hp_class_named(heap, HP_REFERENCE_CLASS);
    uint64_t enqueued = queue_static(heap, ENQUEUED_STATIC);
    return (struct hp_reference_queues){
        .exist = enqueued || hp_class_slot(reference, NULL, QUEUE_NEXT_FIELD).type,
        .enqueued = enqueued,
        .unenqueued = queue_static(heap, UNENQUEUED_STATIC),
    };
}

struct hp_reference hp_read_reference(const struct hprof_heap *heap, const struct hp_object *object,
                                      const struct hp_reference_layout *layout,
                                      const struct hp_reference_queues *queues)
{
    uint64_t queue = hp_read_or_zero(heap, object, layout->queue);
    uint64_t next = hp_read_or_zero(heap, object, layout->queue_next);
    return (struct hp_reference){
        .referent = hp_read_or_zero(heap, object, layout->referent),
        .zombie = hp_read_or_zero(heap, object, layout->zombie),
        .is_queued = (queue && queue == queues->enqueued) || (next && next != queues->unenqueued),
    };
}

bool hp_is_cleanup_list(const char *field)
{
    static const char *const prefixes[] = {"java.lang.ref.", "jdk.internal.ref.",
                                           "sun.misc.Cleaner."};
    for (size_t i = 0; i < HP_COUNT(prefixes); i++)
        if (!strncmp(field, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}
