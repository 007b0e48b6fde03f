#include "common/session.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/advice.h"
#include "common/format.h"
#include "common/message.h"

#define MAX_WARNINGS 3 /* The limit applies to each severity of each dump. */

struct warning_sink {
    const char *path;
    void (*visit)(void *, const char *);
    void *context;
    uint64_t seen[HPROF_SEVERITY_DAMAGE + 1];
    uint64_t omitted;
};

static void emit_warning(const struct warning_sink *sink, const char *label, const char *text)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s: %s%s", sink->path, label, text);
    sink->visit(sink->context, buffer_text(&line));
    buffer_free(&line);
}

static bool warn_of_defect(void *context, const struct hprof_defect *defect)
{
    struct warning_sink *sink = context;
    if (defect->severity == HPROF_SEVERITY_NOTE)
        return true;
    if (sink->seen[defect->severity]++ >= MAX_WARNINGS) {
        sink->omitted++;
        return true;
    }
    char where[48] = "";
    if (defect->offset != HPROF_ABSENT)
        snprintf(where, sizeof where, "at offset %" PRIu64 ": ", defect->offset);
    emit_warning(sink, where, defect->message);
    return true;
}

static bool warn_of_dump(const struct hprof_heap *heap, bool listed, struct warning_sink *sink)
{
    const struct hprof_summary *summary = hprof_heap_summary(heap);
    if (!listed)
        hprof_heap_defects(heap, warn_of_defect, sink);
    if (sink->omitted)
        emit_warning(sink, format_cell(cell_count(sink->omitted)).text,
                     " more defects are not shown; 'hprof-stat verify' lists them");
    if (summary->damaged && summary->roots_inferred)
        emit_warning(sink, "",
                     "the dump is damaged: answers come from what is left, with inferred roots");
    else if (summary->damaged)
        emit_warning(sink, "", "the dump is damaged: answers come from what is left");
    return summary->damaged;
}

static bool warn_of_archive(const struct open_dump *dump, const struct warning_sink *sink)
{
    if (dump->archive_damage.length)
        emit_warning(sink, "", dump->archive_damage.bytes);
    return dump->archive_damage.length;
}

bool session_warnings(const struct session *session, void (*visit)(void *, const char *),
                      void *context)
{
    const struct buffer *earlier = &session->earlier_warnings;
    for (size_t at = 0; at < earlier->length; at += strlen(earlier->bytes + at) + 1)
        visit(context, earlier->bytes + at);
    bool damaged = session->earlier_damage;
    for (size_t i = 0; i < session->dump_count; i++) {
        const struct open_dump *dump = &session->dumps[i];
        struct warning_sink sink = {.path = dump->path, .visit = visit, .context = context};
        damaged |= warn_of_archive(dump, &sink);
        if (dump->heap)
            damaged |= warn_of_dump(dump->heap, session->arguments->command->lists_defects, &sink);
    }
    return damaged;
}

static void advise(const struct session *session, const struct open_dump *dump)
{
    const char *advice = dump->heap ? advice_for_other_dumps(dump->heap, &session->options) : NULL;
    if (advice)
        inform("%s: %s", dump->path, advice);
}

void session_advise(const struct session *session)
{
    for (size_t i = 0; i < session->dump_count; i++)
        advise(session, &session->dumps[i]);
}

static void announce_index(const struct hprof_index_info *index)
{
    inform("saved an index%s as %s (%s); you may delete it at any time, and --no-index saves none",
           index->holds_dump ? " with the uncompressed dump" : "", index->path,
           format_cell(cell_bytes(index->bytes)).text);
}

static void save_index(struct hprof_heap *heap)
{
    if (!heap)
        return;
    if (hprof_heap_save_index(heap) == HPROF_OK) {
        const struct hprof_index_info *index = hprof_heap_index_info(heap);
        if (index && index->created)
            announce_index(index);
        return;
    }
    const struct hprof_error *error = hprof_heap_error(heap);
    warning("no index was saved: %s%s", error->message,
            advice_for_error(error, SAVING_INDEX, NULL));
}

void session_save_indexes(struct session *session)
{
    for (size_t i = 0; i < session->dump_count; i++)
        save_index(session->dumps[i].heap);
}

static void keep_warning(void *warnings, const char *text)
{
    buffer_add(warnings, text, strlen(text) + 1);
}

void session_close_dump(struct session *session, struct open_dump *dump)
{
    if (!dump->heap)
        return;
    struct warning_sink sink = {
        .path = dump->path, .visit = keep_warning, .context = &session->earlier_warnings};
    session->earlier_damage |= warn_of_archive(dump, &sink);
    buffer_free(&dump->archive_damage);
    session->earlier_damage |= warn_of_dump(dump->heap, false, &sink);
    advise(session, dump);
    save_index(dump->heap);
    hprof_heap_close(dump->heap);
    dump->heap = NULL;
}

void session_close(struct session *session)
{
    for (size_t i = 0; i < session->dump_count; i++) {
        if (session->dumps[i].heap)
            hprof_heap_close(session->dumps[i].heap);
        if (session->dumps[i].reader)
            hprof_reader_close(session->dumps[i].reader);
        buffer_free(&session->dumps[i].archive_damage);
    }
    buffer_free(&session->earlier_warnings);
    buffer_free(&session->hint_purpose);
    buffer_free(&session->hint_command);
    buffer_free(&session->class_label);
}
