#include "rewrite/metadata.h"

#include "base/system.h"
#include "model/metadata.h"
#include "rewrite/inferred_roots.h"

#define MAX_EVIDENCE_BYTES 4096
#define MAX_PHRASE_BYTES 200

/* These kinds are not copied, because they are written anew from what the heap knows. */
static const char *const derived_kinds[] = {"producer", "layout", "evidence", "class",
                                            "damage",   "roots",  NULL};
/* These kinds hold none of the program's data. Redaction drops any kind that it does not know. */
static const char *const harmless_kinds[] = {"native", "counter", "references", "redacted", NULL};

static bool is_among(const char *kind, const char *const *kinds)
{
    while (*kinds && strcmp(kind, *kinds) != 0)
        kinds++;
    return *kinds;
}

static bool copy_without_command(struct hp_rewrite *job, const struct hp_metadata_record *record)
{
    char *text = hp_malloc(record->raw_length);
    if (!text)
        return hp_no_memory(job->heap);
    hprof_raw_metadata(job->writer, text, hp_metadata_copy_without(record, "command", text));
    free(text);
    return true;
}

static bool copy_record(struct hp_rewrite *job, const struct hp_metadata_record *record)
{
    if (is_among(record->kind, derived_kinds))
        return true;
    if (job->options.redact && !strcmp(record->kind, "process"))
        return copy_without_command(job, record);
    if (!job->options.redact || is_among(record->kind, harmless_kinds))
        hprof_raw_metadata(job->writer, record->raw, record->raw_length);
    return true;
}

/* The heap's defects include the damage that the source's own metadata records. */
static bool write_damage(void *writer, const struct hprof_defect *defect)
{
    if (defect->severity == HPROF_SEVERITY_DAMAGE)
        hprof_raw_damage(writer, defect->offset, defect->message);
    return true;
}

/* A phrase is cut before any character that needs an escape. The library's own have none. */
static bool append_evidence(void *context, const struct hprof_layout_fact *fact)
{
    char *text = context;
    size_t used = strlen(text), length = strcspn(fact->evidence, "\\\t\n");
    snprintf(text + used, MAX_EVIDENCE_BYTES - used, "\t%s=%.*s", fact->name,
             (int)hp_min(length, MAX_PHRASE_BYTES), fact->evidence);
    return true;
}

static void write_evidence(struct hp_rewrite *job)
{
    char text[MAX_EVIDENCE_BYTES] = HP_METADATA_PREFIX "evidence";
    hprof_heap_layout_facts(job->heap, append_evidence, text);
    hprof_raw_metadata(job->writer, text, strlen(text));
}

bool hp_rewrite_metadata(struct hp_rewrite *job)
{
    static const char redacted[] = HP_METADATA_PREFIX "redacted";
    const struct hprof_heap *heap = job->heap;
    write_evidence(job);
    hprof_heap_defects(heap, write_damage, job->writer);
    hp_rewrite_inferred_roots_metadata(job);
    for (const struct hp_metadata_record *record = NULL;
         (record = hp_metadata_next(heap, record, NULL));)
        if (!copy_record(job, record))
            return false;
    if (job->options.annotate)
        job->options.annotate(job->options.annotate_context, job->writer);
    if (job->options.redact && !hp_metadata_next(heap, NULL, "redacted"))
        hprof_raw_metadata(job->writer, redacted, strlen(redacted));
    return true;
}
