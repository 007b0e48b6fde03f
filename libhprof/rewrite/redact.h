/*
 * Redaction zeroes primitive values. It keeps references, the sizes that objects record for
 * themselves, and the few values that describe the VM (java/vm_values.h).
 */
#ifndef HP_REWRITE_REDACT_H
#define HP_REWRITE_REDACT_H

#include "rewrite/job.h"

void hp_redact_constants(struct hprof_raw_member *constants, size_t count);
void hp_redact_statics(const struct hprof_heap *heap, const struct hp_class *cls,
                       struct hprof_raw_member *statics, size_t count);
/* Redacts the packed field values of one instance in place. */
bool hp_redact_instance(struct hprof_heap *heap, struct hp_output_class *output, uint8_t *packed);

#endif
