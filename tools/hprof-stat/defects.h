/* The table of defects, which `verify` and `summary` both show. */
#ifndef TOOLS_HPROF_STAT_DEFECTS_H
#define TOOLS_HPROF_STAT_DEFECTS_H

#include "common/call.h"

/* Begins the table. `title` may be NULL. */
void begin_defects(struct call *call, const char *title);
/* An hprof_defect_fn whose context is a struct output. */
bool add_defect(void *output, const struct hprof_defect *defect);

#endif
