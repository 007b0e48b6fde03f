/* In a test build, the library's fault injector also fails the tools' file operations. */
#ifndef TOOLS_COMMON_FAULT_H
#define TOOLS_COMMON_FAULT_H

#include <stdbool.h>

#ifdef HPROF_FAULTS
bool hp_fault(int cause);
#else
#define hp_fault(cause) false
#endif

#endif
