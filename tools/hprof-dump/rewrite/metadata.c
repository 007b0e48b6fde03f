/* The metadata of hprof(5) that travels with a dump: its figures, and the notes of its damage. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hprof-dump/rewrite/job.h"

#define PREFIX "libhprof:1:"
#define PHRASE_LIMIT 200

bool looks_like_metadata(const struct hprof_record *record, struct span *text)
{
    if (record->kind != HPROF_RECORD_UTF8)
        return false;
    *text = (struct span){(const char *)record->as.utf8.text, record->as.utf8.length};
    return span_take(text, PREFIX);
}

bool metadata_of(const struct job *job, const struct hprof_record *record, struct span *text)
{
    return job->producer.length && looks_like_metadata(record, text);
}

bool metadata_is(struct span text, const char *kind)
{
    return span_take(&text, kind) && (!text.length || span_starts(text, "\t"));
}

bool metadata_value(struct span text, const char *key, struct span *value)
{
    while (span_take_piece(&text, '\t', value))
        if (span_take(value, key) && span_take(value, "="))
            return true;
    return false;
}

const char *metadata_text(struct span text, const char *key, char *out, size_t capacity)
{
    struct span value;
    if (!metadata_value(text, key, &value))
        return NULL;
    size_t length = 0;
    for (size_t i = 0; i < value.length && length + 1 < capacity; i++) {
        char letter = value.at[i];
        if (letter == '\\' && ++i < value.length)
            letter = (char)(value.at[i] == 't' ? '\t' : value.at[i] == 'n' ? '\n' : value.at[i]);
        out[length++] = letter;
    }
    out[length] = '\0';
    return out;
}

static bool write_without_command(struct job *job, struct span whole)
{
    char *kept = allocate(whole.length + 1, 1), *end = kept;
    if (!kept)
        return false;
    for (struct span piece; span_take_piece(&whole, '\t', &piece);) {
        if (span_starts(piece, "command="))
            continue;
        if (end != kept)
            *end++ = '\t';
        end = mempcpy(end, piece.at, piece.length);
    }
    hprof_raw_metadata(job->writer, kept, (size_t)(end - kept));
    free(kept);
    return true;
}

static bool is_any_of(struct span text, const char *const *kinds)
{
    while (*kinds && !metadata_is(text, *kinds))
        kinds++;
    return *kinds;
}

/* Redaction cannot vouch for a kind that it does not know. */
static bool survives_redaction(struct span text)
{
    static const char *const kinds[] = {"native", "counter", "references", "redacted", NULL};
    return is_any_of(text, kinds);
}

/* These are made anew from what the heap knows. */
static bool is_derived(struct span text)
{
    static const char *const kinds[] = {"producer", "layout", "evidence", "class", "damage", NULL};
    return is_any_of(text, kinds);
}

static bool carry(struct job *job, const struct hprof_record *record, void *was_redacted)
{
    struct span text;
    if (!metadata_of(job, record, &text) || is_derived(text))
        return true;
    struct span whole = {(const char *)record->as.utf8.text, record->as.utf8.length};
    *(bool *)was_redacted |= metadata_is(text, "redacted");
    if (job->settings->redact && metadata_is(text, "process"))
        return write_without_command(job, whole);
    if (!job->settings->redact || survives_redaction(text))
        hprof_raw_metadata(job->writer, whole.at, whole.length);
    return true;
}

/* The heap lists the source's notes of damage among its own defects. */
static bool write_damage(void *context, const struct hprof_defect *defect)
{
    struct job *job = context;
    if (defect->severity == HPROF_SEVERITY_DAMAGE)
        hprof_raw_damage(job->writer, defect->offset, defect->message);
    return true;
}

struct evidence {
    char text[4096];
};

/* A phrase ends before anything that would need an escape, which none of the library's has. */
static bool add_evidence(void *context, const struct hprof_layout_fact *fact)
{
    struct evidence *evidence = context;
    size_t used = strlen(evidence->text), plain = strcspn(fact->evidence, "\\\t\n");
    snprintf(evidence->text + used, sizeof evidence->text - used, "\t%s=%.*s", fact->name,
             plain < PHRASE_LIMIT ? (int)plain : PHRASE_LIMIT, fact->evidence);
    return true;
}

static void write_evidence(struct job *job)
{
    struct evidence evidence = {PREFIX "evidence"};
    hprof_heap_layout_facts(job->heap, add_evidence, &evidence);
    hprof_raw_metadata(job->writer, evidence.text, strlen(evidence.text));
}

bool write_metadata(struct job *job)
{
    static const char redacted[] = PREFIX "redacted";
    bool was_redacted = false;
    write_evidence(job);
    hprof_heap_defects(job->heap, write_damage, job);
    if (job->producer.length && !each_top_record(job, carry, &was_redacted))
        return false;
    if (job->settings->annotate)
        job->settings->annotate(job->settings->context, job->writer);
    if (job->settings->redact && !was_redacted)
        hprof_raw_metadata(job->writer, redacted, sizeof redacted - 1);
    return true;
}
