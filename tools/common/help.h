/* Generates the text of --help from the descriptors of the commands. */
#ifndef TOOLS_COMMON_HELP_H
#define TOOLS_COMMON_HELP_H

#include "common/buffer.h"
#include "common/command.h"

void help_for_tool(struct buffer *out, const struct tool *tool);
void help_for_command(struct buffer *out, const struct tool *tool, const struct command *command);

#endif
