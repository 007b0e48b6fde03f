/* hprof-dump takes, rewrites and lists heap dumps. */
#include "common/tool.h"
#include "hprof-dump/commands.h"

static const struct command *const commands[] = {
    &capture_command,
    &rewrite_command,
    &print_command,
};

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "hprof-dump",
        .summary = "Take a heap dump from a running JVM, rewrite one, or list its records.",
        .commands = commands,
        .command_count = COUNT_OF(commands),
    };
    return tool_main(&tool, argc, argv);
}
