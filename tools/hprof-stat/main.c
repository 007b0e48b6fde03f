/* hprof-stat answers questions about a heap dump. */
#include "common/tool.h"
#include "hprof-stat/commands.h"

static const struct command *const commands[] = {
    &summary_command, &histogram_command, &objects_command,    &retained_command, &owners_command,
    &tree_command,    &path_command,      &show_command,       &find_command,     &leaks_command,
    &loaders_command, &threads_command,   &references_command, &waste_command,    &layout_command,
    &native_command,  &counters_command,  &properties_command, &diff_command,     &sql_command,
    &browse_command,  &report_command,    &verify_command,
};

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "hprof-stat",
        .summary = "Analyze an HPROF heap dump. FILE may be gzipped, and - means standard input.",
        .commands = commands,
        .command_count = COUNT_OF(commands),
        .fallback = &overview_command,
    };
    return tool_main(&tool, argc, argv);
}
