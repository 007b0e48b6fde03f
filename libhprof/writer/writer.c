#include "writer/writer.h"

/* Forks take ids in blocks, so that they rarely touch the shared counter. */
#define IDS_PER_BLOCK 1024
/* These steps keep 8-byte ids aligned like addresses, and keep 4-byte ids odd so they are not. */
#define WIDE_ID_STEP 8
#define NARROW_ID_STEP 2

void hp_writer_unlock(struct hprof_writer *writer)
{
    const struct hprof_writer_options *options = &writer->dump->options;
    if (options->unlock)
        options->unlock(options->lock_context);
}

void hp_writer_lock(struct hprof_writer *writer)
{
    const struct hprof_writer_options *options = &writer->dump->options;
    if (options->lock)
        options->lock(options->lock_context);
}

/* Control characters are replaced, so that the message stays one line whatever a name holds. */
static void append(struct hprof_error *error, const char *text)
{
    size_t used = strlen(error->message);
    for (; *text && used + 1 < sizeof error->message; text++)
        error->message[used++] = (char)((uint8_t)*text < ' ' ? '?' : *text);
    error->message[used] = '\0';
}

void hp_writer_set_error(struct hprof_writer *writer, enum hprof_status status, int cause,
                         const char *message, const char *subject)
{
    struct hp_dump *dump = writer->dump;
    if (atomic_compare_exchange_strong(&dump->status, &(int){HPROF_OK}, (int)status)) {
        dump->error.status = status;
        dump->error.system_error = cause;
        append(&dump->error, message);
        append(&dump->error, subject ? ": " : "");
        append(&dump->error, subject ? subject : "");
    }
    writer->fast_end = 0;
}

/* After an error, the threads that waited for the lock see the status and write nothing more. */
void hp_end_streaming(struct hprof_writer *writer)
{
    if (writer->streaming)
        hp_writer_unlock(writer);
    writer->streaming = false;
}

bool hp_writer_fail(struct hprof_writer *writer, enum hprof_status status, const char *message,
                    const char *subject)
{
    hp_writer_set_error(writer, status, 0, message, subject);
    hp_end_streaming(writer);
    return false;
}

uint64_t hp_new_id(struct hprof_writer *writer)
{
    uint64_t step = writer->id_size == 8 ? WIDE_ID_STEP : NARROW_ID_STEP;
    if (!writer->ids_left) {
        uint64_t block = atomic_fetch_add(&writer->dump->id_blocks, 1);
        writer->next_id = writer->dump->options.first_id + block * IDS_PER_BLOCK * step;
        writer->ids_left = IDS_PER_BLOCK;
    }
    uint64_t id = writer->next_id;
    writer->ids_left--;
    writer->next_id += step;
    if (id < writer->dump->options.first_id || (writer->id_size == 4 && id >> 32))
        hp_writer_fail(writer, HPROF_ERROR_LIMIT, "the writer ran out of ids above first_id", NULL);
    return id;
}
