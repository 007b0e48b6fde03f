/* Saves the whole contents of an array or a string, for `show -o`. */
#ifndef TOOLS_HPROF_STAT_SAVE_VALUE_H
#define TOOLS_HPROF_STAT_SAVE_VALUE_H

#include "common/call.h"

enum exit_status save_value(struct call *call, struct hprof_heap *heap, uint64_t id);

#endif
