/* A test build fails the tools' calls in turn with the library's own. */
#ifndef TOOLS_COMMON_FAULT_H
#define TOOLS_COMMON_FAULT_H

#include <stdbool.h>

#ifdef HPROF_FAULTS
bool hp_fault(int cause);
#else
#define hp_fault(cause) false
#endif

#endif
