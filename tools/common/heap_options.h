/* Translates the shared options and the environment into the library's options. */
#ifndef TOOLS_COMMON_HEAP_OPTIONS_H
#define TOOLS_COMMON_HEAP_OPTIONS_H

#include <hprof/heap.h>

#include "common/arguments.h"

/* Fills `options`, which then points to `layout`. Prints an error before it returns EXIT_USAGE. */
enum exit_status heap_options_from_arguments(const struct arguments *arguments,
                                             struct hprof_heap_options *options,
                                             struct hprof_vm_layout *layout);

#endif
