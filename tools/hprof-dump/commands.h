/*
 * The commands of hprof-dump. Each is defined in the file of its name, and keeps its helpers in the
 * folder of that name. common/tool.h explains how a command runs.
 *
 * `capture` has a running JVM write a raw dump, and rewrites that dump with what else the JVM
 * reports. It talks to the JVM through jvm/, and reads the replies with parse/. `rewrite` does the
 * same rewriting for an existing file. `print` lists the records of a file.
 */
#ifndef HPROF_DUMP_COMMANDS_H
#define HPROF_DUMP_COMMANDS_H

#include "common/call.h"

extern const struct command capture_command, rewrite_command, print_command;

#endif
