#include "analysis/leaks/description.h"

#include "base/append.h"
#include "java/references.h"
#include "java/value.h"

#include <inttypes.h>
#include <stdio.h>

#define APPEND(out, ...) hp_append(out, HP_DESCRIPTION_SIZE, __VA_ARGS__)

/* Writes the number with a comma between each group of three digits. */
static void append_count(char *out, uint64_t count)
{
    char digits[sizeof "18446744073709551615"];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++)
        APPEND(out, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
}

/* Writes the first sentence up to and including its verb. */
static void append_subject(char *out, const struct hp_suspect *suspect,
                           const struct hprof_object *object)
{
    if (suspect->kind == HPROF_SUSPECT_LOADERS) {
        append_count(out, suspect->count);
        APPEND(out, " class loaders define the same classes, such as %s, and hold",
               suspect->duplicate_class->public.name);
    } else if (suspect->kind == HPROF_SUSPECT_GROUP) {
        append_count(out, suspect->count);
        APPEND(out, " %s of %s and related objects hold",
               suspect->count == 1 ? "object" : "objects", object->cls->name);
    } else if (object->as_class) {
        APPEND(out, "The static fields of %s hold", object->as_class->name);
    } else {
        APPEND(out, "One %s holds", object->cls->name);
    }
}

void hp_suspect_description(const struct hp_suspect *suspect, const struct hprof_object *object,
                            uint64_t reachable_bytes, char out[HP_DESCRIPTION_SIZE])
{
    double percent = 100.0 * (double)suspect->retained / (double)hp_max(reachable_bytes, 1);
    *out = '\0';
    append_subject(out, suspect, object);
    APPEND(out, " %.1f%% of the reachable heap.", percent);
    if (hp_suspect_awaits_finalizers(suspect))
        APPEND(out,
               " Objects of %s are waiting for the finalizer thread, which is blocked or too slow.",
               suspect->referent_class->public.name);
    else if (hp_suspect_is_mostly_weak(suspect))
        APPEND(out, " Most of it is held only by %s references, so the collector can free it.",
               hp_weakness(suspect->reference_class));
}
