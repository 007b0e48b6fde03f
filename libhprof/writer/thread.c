/* Threads, their stacks, and roots. */
#include "writer/declare.h"
#include "writer/metadata.h"

_Static_assert(sizeof(struct hp_declared_thread) <= sizeof(struct hprof_writer_thread),
               "a thread has outgrown its handle");

#define IDS_IN_FRAME 4 /* three strings, and the frame's own */

static uint32_t trace_serial(const struct hp_declared_thread *thread)
{
    return HP_EMPTY_TRACE + thread->serial;
}

static void write_frame(struct hprof_writer *writer, const struct hprof_frame_spec *frame)
{
    const struct hp_declared_class *cls = frame->cls ? hp_declared(writer, frame->cls) : NULL;
    uint64_t method = hp_write_string(writer, frame->method ? frame->method : "");
    uint64_t signature = hp_write_string(writer, frame->signature ? frame->signature : "");
    uint64_t file = frame->file ? hp_write_string(writer, frame->file) : 0;
    hprof_raw_frame(writer, method + IDS_IN_FRAME - 1, method, signature, file,
                    cls ? cls->serial : 0, frame->line);
    writer->dump->next_string_id = method + IDS_IN_FRAME;
}

static void write_stack(struct hprof_writer *writer, const struct hp_declared_thread *thread,
                        const struct hprof_frame_spec *frames)
{
    uint64_t count = thread->frame_count;
    uint64_t first_frame_id = writer->dump->next_string_id + IDS_IN_FRAME - 1;
    for (size_t i = 0; i < count; i++)
        write_frame(writer, &frames[i]);
    if (!hp_begin_declaration(writer, HP_TAG_TRACE, 12 + count * writer->id_size))
        return;
    hp_put_number(writer, trace_serial(thread), 4);
    hp_put_number(writer, thread->serial, 4);
    hp_put_number(writer, count, 4);
    for (uint64_t i = 0; i < count; i++)
        hp_put_id(writer, first_frame_id + i * IDS_IN_FRAME);
}

/* HotSpot leaves a thread's name to a field of its object, which other runtimes do not have. */
static void write_name(struct hprof_writer *writer, const struct hp_declared_thread *thread,
                       const char *name)
{
    uint64_t name_id = hp_write_string(writer, name);
    if (!hp_begin_declaration(writer, HP_TAG_START_THREAD, 8 + 4 * writer->id_size))
        return;
    hp_put_number(writer, thread->serial, 4);
    hp_put_id(writer, thread->id);
    hp_put_number(writer, trace_serial(thread), 4);
    hp_put_id(writer, name_id);
    hp_put(writer, NULL, 2 * writer->id_size); /* no groups */
}

void hprof_write_thread(struct hprof_writer *writer, struct hprof_writer_thread *handle,
                        uint64_t id, const char *name, const struct hprof_frame_spec *frames,
                        size_t frame_count)
{
    struct hp_declared_thread *thread = (void *)handle;
    if (!hp_declaring(writer))
        return;
    if (!thread || (frame_count && !frames) || frame_count > INT32_MAX) {
        hp_misuse(writer, "a thread needs a handle, and as many frames as it counts", name);
        return;
    }
    struct hp_dump *dump = writer->dump;
    *thread = (struct hp_declared_thread){.stamp = dump->stamp,
                                          .id = id,
                                          .serial = ++dump->thread_count,
                                          .frame_count = (uint32_t)frame_count};
    *(dump->last_thread ? &dump->last_thread->next : &dump->threads) = thread;
    dump->last_thread = thread;
    write_stack(writer, thread, frames);
    if (name)
        write_name(writer, thread, name);
}

void hp_root_threads(struct hprof_writer *writer)
{
    uint32_t serial = 0;
    for (const struct hp_declared_thread *each = writer->dump->threads; each; each = each->next) {
        if (each->serial != ++serial || each->stamp != writer->stamp) {
            hp_misuse(writer, "each thread needs a handle of its own that outlives the dump", NULL);
            return;
        }
        hprof_raw_root(writer, HPROF_ROOT_THREAD_OBJECT, each->id, serial, trace_serial(each));
    }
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
        hp_misuse(writer, "hprof_write_thread() roots a thread", NULL);
    else if (in_thread && (!thread || thread->stamp != writer->stamp))
        hp_misuse(writer, "this kind of root needs a declared thread", hprof_root_kind_name(kind));
    else if (in_frame && frame != UINT32_MAX && frame >= thread->frame_count)
        hp_misuse(writer, "a root's frame is not on its thread's stack", NULL);
    else if (id)
        hprof_raw_root(writer, kind, id, in_thread ? thread->serial : 0, frame);
}
