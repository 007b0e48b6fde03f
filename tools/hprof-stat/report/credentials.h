/*
 * Masks what looks like a credential in the text of the report. A credential is recognized by the
 * name in front of it, by its place in a URL, by a well-known prefix, or because the same value was
 * recognized in one of those ways elsewhere, such as in a system property or in a field.
 */
#ifndef TOOLS_HPROF_STAT_REPORT_CREDENTIALS_H
#define TOOLS_HPROF_STAT_REPORT_CREDENTIALS_H

#include <hprof/heap.h>

#include "common/buffer.h"

#define MASK "[masked]"

/* The credentials that are known so far. It starts zeroed. */
struct credentials {
    struct buffer patterns; /* The text that gives each of them away, with a NUL after it. */
    size_t count;
};

/* Adds those of the system properties. */
enum hprof_status credentials_collect(struct credentials *credentials, struct hprof_heap *heap);
/* Adds the string that `label` quotes. */
void credentials_add_label(struct credentials *credentials, const char *label);
/* Returns whether JSON may have a credential that was added after `patterns` had this length. */
bool credentials_may_occur(const struct credentials *credentials, size_t since, const char *json);
void credentials_free(struct credentials *credentials);

/* Returns whether a field, a key or a property with this name would hold a credential. */
bool names_credential(const char *name);
/* Appends `text`, with MASK in place of each credential. */
void mask_credentials(struct buffer *out, const struct credentials *credentials, const char *text);

#endif
