/* Spells a suspect's path as a programmer would write it, and says what the suspect is. */
#include "analysis/leaks/leaks.h"
#include "base/system.h"
#include "java/references.h"

#include <inttypes.h>
#include <stdio.h>

#define TEXT_SIZE 4096
#define ARROW " -> "

struct telling {
    struct hp_leaks *leaks;
    struct hp_step steps[HP_MAX_STEPS];
    const struct hprof_step *pointers[HP_MAX_STEPS];
    size_t count;
    char path[TEXT_SIZE], description[TEXT_SIZE];
};

#define SAY(text, ...) hp_append(text, TEXT_SIZE, __VA_ARGS__)

static bool keep_step(void *context, const struct hp_step *step)
{
    struct telling *job = context;
    struct hp_step *kept = &job->steps[job->count];
    *kept = *step;
    kept->public.object = &kept->object;
    kept->public.via = kept->via;
    kept->public.label = step->public.label ? kept->label : NULL;
    kept->public.thread = step->public.thread ? kept->thread : NULL;
    kept->public.frame = step->public.frame ? kept->frame : NULL;
    /* A path may start at any class that lasts, be it a root or not. */
    if (!job->count && kept->object.as_class && kept->public.root == HPROF_ROOT_INFERRED) {
        kept->public.kind = HPROF_VIA_CLASS;
        kept->public.root = 0;
        kept->public.via = "loaded class";
    }
    job->pointers[job->count++] = &kept->public;
    return true;
}

/* ---- The path ---- */

static void spell_start(struct telling *job, const struct hp_step *step)
{
    const struct hprof_heap *heap = job->leaks->heap;
    const struct hprof_step *first = &step->public;
    char name[HP_LABEL_SIZE];
    struct hp_object object;
    if (first->thread)
        SAY(job->path, "thread \"%s\"", first->thread);
    if (first->frame)
        SAY(job->path, "%slocal %s in %s", first->thread ? ARROW : "", step->object.cls->name,
            first->frame);
    else if (first->thread && first->root == HPROF_ROOT_THREAD_OBJECT)
        return;
    else if (step->object.as_class && !first->thread)
        SAY(job->path, "%s", step->object.as_class->name);
    else if (!first->thread && hp_is_named(heap, step->node) &&
             !strcasestr(step->object.cls->name, "str") &&
             hp_object_of(heap, step->node, &object) &&
             hp_object_text(heap, &object, name, sizeof name))
        SAY(job->path, "%s", name);
    else
        SAY(job->path, "%s%s root %s", first->thread ? ARROW : "",
            hprof_root_kind_name(first->root), step->object.cls->name);
}

/* A variable is an entry of its owner's namespace, and its name is no secret. */
static bool variable_name(const struct telling *job, const struct hp_step *step,
                          char name[HP_LABEL_SIZE])
{
    const struct hprof_heap *heap = job->leaks->heap;
    struct hp_object object;
    struct hp_edge via;
    return step > job->steps && step < job->steps + job->count && !step->public.skipped &&
           step->public.kind == HPROF_VIA_VALUE && hp_is_namespace_field(step[-1].via) &&
           hp_object_of(heap, step[-1].node, &object) &&
           hp_find_edge(heap, &object, step->object.id, &via) &&
           hp_object_with_id(heap, via.name_id, &object) &&
           hp_object_text(heap, &object, name, HP_LABEL_SIZE);
}

/* The value in an entry of a thread's map belongs to the ThreadLocal that is the entry's referent.
 */
static bool spell_key(struct telling *job, uint32_t entry)
{
    const struct hp_leaks *leaks = job->leaks;
    struct hprof_heap *heap = leaks->heap;
    struct hp_object object, owner;
    struct hp_edge via;
    char name[HP_LABEL_SIZE];
    if (!hp_class_ancestor(hp_class_of(heap, entry),
                           "java.lang.ThreadLocal$ThreadLocalMap$Entry") ||
        !hp_object_of(heap, entry, &object))
        return true;
    if (!hp_object_follow(heap, &object, "referent", &object)) {
        SAY(job->path, " (of a collected ThreadLocal)");
        return true;
    }
    if (!hp_object_of(heap, leaks->owner[hp_node(heap, object.id)], &owner) ||
        !hp_find_edge(heap, &owner, object.id, &via) || via.weak || !via.declarer)
        return true;
    if (!hp_edge_name(heap, &via, true, name))
        return false;
    SAY(job->path, " (of %s.%s)", via.declarer->public.name, name);
    return true;
}

static bool spell_step(struct telling *job, const struct hp_step *step)
{
    const struct hprof_step *public = &step->public;
    bool follows_start = public->depth == 1 && !step[-1].public.thread;
    char name[HP_LABEL_SIZE];
    if (public->skipped)
        SAY(job->path, ARROW "(%" PRIu64 " more)", public->skipped);
    if (variable_name(job, step + 1, name))
        return true;
    if (variable_name(job, step, name))
        SAY(job->path, "%s%s", public->depth == 2 && !job->steps->public.thread ? "." : ARROW,
            name);
    else if (public->kind == HPROF_VIA_STATIC && follows_start)
        SAY(job->path, ".%s", step->via);
    else if (public->kind == HPROF_VIA_STATIC && !public->skipped)
        SAY(job->path, ARROW "%s.%s", step[-1].object.as_class->name, step->via);
    else if (public->kind == HPROF_VIA_ROOT)
        SAY(job->path, ARROW "local %s%s%s", step->object.cls->name, public->frame ? " in " : "",
            step->frame);
    else
        SAY(job->path, ARROW "%s", step->via);
    if (public->weakness)
        SAY(job->path, " (%s)", public->weakness);
    return public->skipped || public->weakness || spell_key(job, step[-1].node);
}

static bool awaits_finalizers(const struct hp_suspect *suspect)
{
    return suspect->reference && !strcmp(hp_weakness(suspect->reference), "final") &&
           suspect->weak_bytes >= suspect->retained / 10;
}

static bool spell_path(struct telling *job, const struct hp_suspect *suspect)
{
    spell_start(job, job->steps);
    for (size_t i = 1; i < job->count; i++)
        if (!spell_step(job, &job->steps[i]))
            return false;
    /* The list of finalizers is the JVM's: the class that has finalize() is to blame. */
    if (awaits_finalizers(suspect) && hp_bit(job->leaks->held, suspect->pile))
        SAY(job->path, ARROW "%s.referent (%s)", suspect->reference->public.name,
            suspect->referent->public.name);
    return true;
}

/* ---- The description ---- */

static void say_count(char *text, uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++)
        SAY(text, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
}

static void describe(struct telling *job, const struct hp_suspect *suspect,
                     const struct hprof_object *object)
{
    char *text = job->description;
    double percent =
        100.0 * (double)suspect->retained / (double)hp_max(job->leaks->tree.retained[0], 1);
    if (suspect->kind != HPROF_SUSPECT_OBJECT)
        say_count(text, suspect->count);
    if (suspect->kind == HPROF_SUSPECT_LOADERS)
        SAY(text, " class loaders repeat one another's classes, such as %s, and hold",
            suspect->repeated->public.name);
    else if (suspect->kind == HPROF_SUSPECT_GROUP)
        SAY(text, " %s of %s and what goes with %s hold",
            suspect->count == 1 ? "object" : "objects", object->cls->name,
            suspect->count == 1 ? "it" : "them");
    else if (object->as_class)
        SAY(text, "The statics of %s hold", object->as_class->name);
    else
        SAY(text, "One %s holds", object->cls->name);
    SAY(text, " %.1f%% of the reachable heap.", percent);
    if (awaits_finalizers(suspect))
        SAY(text,
            " Objects of %s are waiting for the finalizer thread, which is blocked or too slow.",
            suspect->referent->public.name);
    else if (suspect->reference && suspect->weak_bytes > suspect->retained / 2)
        SAY(text, " Most of it is held only by %s references, so the collector can free it.",
            hp_weakness(suspect->reference));
}

bool hp_tell_suspect(struct hp_leaks *leaks, const struct hp_suspect *suspect,
                     hprof_suspect_fn *visit, void *context)
{
    struct telling *job = hp_calloc(1, sizeof *job);
    if (!job)
        return hp_no_memory(leaks->heap);
    job->leaks = leaks;
    struct hprof_object object = hp_describe(leaks->heap, suspect->node);
    const struct hprof_portion *contents[HP_MAX_CONTENTS];
    for (size_t i = 0; i < suspect->content_count; i++)
        contents[i] = &suspect->contents[i];
    describe(job, suspect, &object);
    bool go_on =
        hp_trace(&leaks->steps, leaks->owner, suspect->pile, HP_MAX_STEPS, keep_step, job) &&
        spell_path(job, suspect) &&
        visit(context,
              &(struct hprof_suspect){suspect->kind, &object, suspect->count, suspect->retained,
                                      job->description, job->path, job->pointers, job->count,
                                      contents, suspect->content_count});
    free(job);
    return go_on;
}
