/* Reads soft, weak, final and phantom references. Nothing here needs a part of the index. */
#ifndef HP_JAVA_REFERENCES_H
#define HP_JAVA_REFERENCES_H

#include "model/object.h"

#define HP_REFERENCE_KINDS (HPROF_REFERENCE_PHANTOM + 1)

/* A reference class that extends none of the known ones counts as weak. */
enum hprof_reference_kind hp_reference_kind(const struct hp_class *cls);
/* Returns the name of that kind: "soft", "weak", "final" or "phantom". */
const char *hp_weakness(const struct hp_class *cls);

struct hp_reference_layout {
    enum hprof_reference_kind kind;
    struct hp_slot referent, queue;
    /* These two are Android's. An object moves to `zombie` when its finalizer is due. */
    struct hp_slot queue_next, zombie;
};

/* Returns false where the class is not a reference of a known kind. */
bool hp_reference_layout(const struct hp_class *cls, struct hp_reference_layout *layout);

/* The sentinel objects by which a VM marks the state of a reference. An absent one has id 0. */
struct hp_reference_queues {
    bool exist;          /* The dump shows whether a reference is in a queue. */
    uint64_t enqueued;   /* HotSpot's references name this queue while they are in a real one. */
    uint64_t unenqueued; /* Android's references link to this after they have left their queue. */
};

struct hp_reference_queues hp_reference_queues(const struct hprof_heap *heap);

struct hp_reference {
    uint64_t referent, zombie; /* These are ids, and may be null. */
    bool is_queued;
};

struct hp_reference hp_read_reference(const struct hprof_heap *heap, const struct hp_object *object,
                                      const struct hp_reference_layout *layout,
                                      const struct hp_reference_queues *queues);

/* Whether a field, spelled as Class.field, lists objects that wait for a finalizer or a cleaner. */
bool hp_is_cleanup_list(const char *field);

#endif
