/* Roots. */
#include "writer/heap.h"
#include "writer/thread.h"

void hprof_raw_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                    uint64_t first, uint32_t second)
{
    if (writer && (hp_has_room(writer, 1) || hp_enter_heap(writer)))
        hp_write_root(writer, kind, id, first, second);
}

void hprof_write_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                      const struct hprof_writer_thread *handle, uint32_t frame)
{
    const struct hp_declared_thread *thread = (const void *)handle;
    bool in_frame = kind == HPROF_ROOT_JAVA_FRAME || kind == HPROF_ROOT_JNI_LOCAL ||
                    kind == HPROF_ROOT_JNI_MONITOR;
    bool in_thread = in_frame || kind == HPROF_ROOT_NATIVE_STACK || kind == HPROF_ROOT_THREAD_BLOCK;
    if (!hp_writer_ok(writer))
        return;
    if (kind == HPROF_ROOT_THREAD_OBJECT)
        hp_misuse(writer, "a thread's root is written by hprof_write_thread()", NULL);
    else if (in_thread && (!thread || thread->cookie != writer->cookie))
        hp_misuse(writer, "this kind of root needs a declared thread", hprof_root_kind_name(kind));
    else if (in_frame && frame != UINT32_MAX && frame >= thread->frame_count)
        hp_misuse(writer, "a root's frame is not on its thread's stack", NULL);
    else if (id)
        hprof_raw_root(writer, kind, id, in_thread ? thread->serial : 0, frame);
}
