/*
 * What the fields of java.lang.Thread mean, in each JDK and on Android. Everything here needs
 * hp_offsets_part, and any thread may call it. A redacted dump has lost its strings and numbers, so
 * its threads have no name, state, priority or daemon flag.
 */
#ifndef HP_JAVA_THREADS_H
#define HP_JAVA_THREADS_H

#include "model/object.h"

bool hp_is_thread_class(const struct hp_class *cls);
bool hp_is_virtual_thread(const struct hp_class *cls);

/* Returns false where the thread has no name. */
bool hp_thread_object_name(const struct hprof_heap *heap, const struct hp_object *thread, char *out,
                           size_t capacity);
/* Both return HPROF_ABSENT where the dump does not say. The daemon flag is otherwise 0 or 1. */
uint64_t hp_thread_priority(const struct hprof_heap *heap, const struct hp_object *thread);
uint64_t hp_thread_daemon(const struct hprof_heap *heap, const struct hp_object *thread);
/* Returns the id of the context class loader, or 0. */
uint64_t hp_thread_context_loader(const struct hprof_heap *heap, const struct hp_object *thread);

/* Whether this is the frame that HotSpot puts on top of the thread whose error caused the dump. */
bool hp_is_out_of_memory_frame(const char *class_name, const char *method);

/* ---- States ---- */

/* The JDKs number the states of virtual threads differently, so each dump supplies its own. */
struct hp_virtual_states {
    struct hp_map names; /* It leads from a value of VirtualThread.state to the state's name. */
};

/* Returns false when out of memory, and sets no error. `states` must start out zeroed. */
bool hp_virtual_states_read(const struct hprof_heap *heap, struct hp_virtual_states *states);
void hp_virtual_states_free(struct hp_virtual_states *states);

/* Returns the name of a java.lang.Thread.State, or null where the state is unknown. */
const char *hp_thread_state(const struct hprof_heap *heap, const struct hp_virtual_states *states,
                            const struct hp_object *thread);
/* Whether the thread is known to have started and not to have ended. */
bool hp_thread_is_alive(const struct hprof_heap *heap, const struct hp_virtual_states *states,
                        const struct hp_object *thread);

/* ---- Thread locals ---- */

struct hp_thread_local {
    uint64_t key_id; /* It is 0 where the ThreadLocal has been collected. */
    uint64_t value_id;
    bool inheritable;
};

/* Yields the entries of all of a thread's maps of thread locals. */
struct hp_thread_local_cursor {
    const struct hprof_heap *heap;
    const struct hp_object *thread; /* It must outlive the cursor. */
    size_t maps_opened;
    struct hp_object table; /* This is the array of the map that was opened last. */
    uint64_t index;
};

static inline struct hp_thread_local_cursor hp_thread_locals_of(const struct hprof_heap *heap,
                                                                const struct hp_object *thread)
{
    return (struct hp_thread_local_cursor){.heap = heap, .thread = thread};
}

bool hp_thread_locals_next(struct hp_thread_local_cursor *cursor, struct hp_thread_local *local);

/* Whether instances of the class are entries in a thread's map of thread locals. */
bool hp_is_thread_local_entry(const struct hp_class *cls);
/* Finds the ThreadLocal of such an entry. Returns false where it has been collected. */
bool hp_thread_local_key(const struct hprof_heap *heap, const struct hp_object *entry,
                         struct hp_object *key);

#endif
