/* hprof-stat browse explores a dump in a terminal. This file alone is built without ncursesw. */
#include "hprof-stat/browse/browser.h"
#include "hprof-stat/commands.h"

static enum exit_status run(struct call *call)
{
#ifdef WITHOUT_CURSES
    (void)call;
    return fail("this hprof-stat was built with CURSES=no, so it cannot browse");
#else
    return browser_run(call);
#endif
}

const struct command browse_command = {
    .name = "browse",
    .operands = "FILE",
    .summary = "explore the heap interactively in a terminal",
    .details = "Opens on the leak suspects and findings. The arrow keys move, Enter goes in, Left "
               "goes back, ? lists all keys and q quits. Each view is the answer of another "
               "command, which c shows.",
    .example = "browse app.hprof",
    .second_example = "browse app.hprof.gz --index-dir /var/tmp",
    .uses = USES_HEAP,
    .keeps_graph = true,
    .run = run,
};
