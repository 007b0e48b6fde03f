#include "writer/thread.h"

#include "writer/class.h"
#include "writer/frame_strings.h"
#include "writer/metadata.h"
#include "writer/record.h"

_Static_assert(sizeof(struct hp_declared_thread) <= sizeof(struct hprof_writer_thread),
               "a thread has outgrown its handle");

static uint32_t trace_serial(const struct hp_declared_thread *thread)
{
    return HP_EMPTY_TRACE + thread->serial;
}

static void write_frame(struct hprof_writer *writer, uint64_t id,
                        const struct hprof_frame_spec *frame)
{
    const struct hp_declared_class *cls =
        frame->cls ? hp_class_of_handle(writer, frame->cls) : NULL;
    uint64_t method = hp_write_frame_string(writer, frame->method ? frame->method : "");
    uint64_t signature = hp_write_frame_string(writer, frame->signature ? frame->signature : "");
    uint64_t file = frame->file ? hp_write_frame_string(writer, frame->file) : 0;
    hprof_raw_frame(writer, id, method, signature, file, cls ? cls->serial : 0, frame->line);
}

static void write_stack(struct hprof_writer *writer, const struct hp_declared_thread *thread,
                        const struct hprof_frame_spec *frames)
{
    uint64_t count = thread->frame_count;
    uint64_t first_frame_id = writer->dump->next_string_id;
    writer->dump->next_string_id += count;
    for (size_t i = 0; i < count; i++)
        write_frame(writer, first_frame_id + i, &frames[i]);
    if (!hp_begin_declaration(writer, HP_TAG_TRACE, HP_TRACE_BODY + count * writer->id_size))
        return;
    hp_put_number(writer, trace_serial(thread), 4);
    hp_put_number(writer, thread->serial, 4);
    hp_put_number(writer, count, 4);
    for (uint64_t i = 0; i < count; i++)
        hp_put_id(writer, first_frame_id + i);
}

/*
 * HotSpot keeps a thread's name in a field of the thread's object. Other runtimes have no such
 * field, so the name goes into a START_THREAD record.
 */
static void write_name(struct hprof_writer *writer, const struct hp_declared_thread *thread,
                       const char *name)
{
    uint64_t name_id = hp_write_string(writer, name);
    if (!hp_begin_declaration(writer, HP_TAG_START_THREAD, HP_START_THREAD_BODY(writer->id_size)))
        return;
    hp_put_number(writer, thread->serial, 4);
    hp_put_id(writer, thread->id);
    hp_put_number(writer, trace_serial(thread), 4);
    hp_put_id(writer, name_id);
    hp_put(writer, NULL, 2 * writer->id_size); /* the thread group and its parent */
}

void hprof_write_thread(struct hprof_writer *writer, struct hprof_writer_thread *handle,
                        uint64_t id, const char *name, const struct hprof_frame_spec *frames,
                        size_t frame_count)
{
    struct hp_declared_thread *thread = (void *)handle;
    if (!hp_check_declaring(writer))
        return;
    if (!thread || (frame_count && !frames) || frame_count > INT32_MAX) {
        hp_misuse(writer, "a thread needs a handle, and as many frames as it counts", name);
        return;
    }
    struct hp_dump *dump = writer->dump;
    *thread = (struct hp_declared_thread){.cookie = dump->cookie,
                                          .id = id,
                                          .serial = ++dump->thread_count,
                                          .frame_count = (uint32_t)frame_count};
    *(dump->last_thread ? &dump->last_thread->next : &dump->threads) = thread;
    dump->last_thread = thread;
    write_stack(writer, thread, frames);
    if (name)
        write_name(writer, thread, name);
}

void hp_write_thread_roots(struct hprof_writer *writer)
{
    uint32_t serial = 0;
    for (const struct hp_declared_thread *each = writer->dump->threads; each; each = each->next) {
        if (each->serial != ++serial || each->cookie != writer->cookie) {
            hp_misuse(writer, "each thread needs a handle of its own that outlives the dump", NULL);
            return;
        }
        hp_write_root(writer, HPROF_ROOT_THREAD_OBJECT, each->id, serial, trace_serial(each));
    }
}
