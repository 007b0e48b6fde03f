/* The commands of hprof-dump, one a file. */
#ifndef HPROF_DUMP_COMMANDS_H
#define HPROF_DUMP_COMMANDS_H

#include "common/command.h"

extern const struct command capture_command, rewrite_command, print_command;

#endif
