/*
 * hprof-stat report: the answers of the other commands, as the data of one page. The page's
 * template, style and script are in report/.
 */
#include <sys/stat.h>

#include "common/escape.h"
#include "common/output_file.h"
#include "common/session.h"
#include "hprof-stat/commands.h"
#include "hprof-stat/report/render_page.h"

#define DATA_MARK "@DATA@"
#define MAX_SECTION_WORDS 3

static const unsigned char template[] = {
#include "report_page.inc"
    0};

/* The budgets leave the template and the warnings room within 5 MB. */
static const struct section {
    const struct command *command;
    size_t kilobytes;
    const char *words[MAX_SECTION_WORDS + 1];
} sections[] = {
    {&summary_command, 50, {"--quick", "--limit", "100"}},
    {&leaks_command, 200, {"--limit", "10"}},
    {&tree_command, 1600, {"--limit", "3000"}},
    {&histogram_command, 1400, {"--retained"}},
    {&threads_command, 700, {"--limit", "500"}},
    {&waste_command, 150, {"--limit", "500"}},
    {&layout_command, 150, {"--limit", "500"}},
    {&native_command, 50, {NULL}},
    {&counters_command, 50, {NULL}},
};

static enum exit_status add_answer(struct buffer *page, const struct call *call,
                                   const struct section *section)
{
    struct page_output answer =
        page_output_open(section->kilobytes * 1000, option_given(call, "no-values"));
    struct call inner = *call;
    inner.output = &answer.output;

    enum exit_status status = call_command(&inner, section->command, section->words);
    output_finish(&answer.output);
    buffer_printf(page, "\"%s\":%s,\n", section->command->name,
                  buffer_text(&answer.output.pending));
    output_free(&answer.output);
    return status;
}

/* A ticket's readers have no use for the folder, which may say more than was meant. */
static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct warnings {
    struct buffer *page;
    size_t prefix; /* the dump's path, in front of each */
    bool any;
};

static void add_warning(void *context, const char *text)
{
    struct warnings *warnings = context;
    if (warnings->any)
        buffer_put(warnings->page, ',');
    warnings->any = true;
    page_add_text(warnings->page, text + warnings->prefix);
}

/* `Report` in base.js. */
static bool add_data(struct buffer *page, struct call *call, struct hprof_heap *heap)
{
    const char *path = call->operands[0];
    const struct hprof_reachability *graph;
    if (call_check(heap, hprof_heap_reachability(heap, &graph)))
        return false;
    buffer_put(page, '{');
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (add_answer(page, call, &sections[i]))
            return false;
    buffer_printf(page, "\"version\":\"%s\",\"valuesHidden\":%s,\"reachable\":", hprof_version(),
                  option_given(call, "no-values") ? "true" : "false");
    page_add_cell(page, cell_bytes(graph->reachable_bytes));
    buffer_puts(page, ",\"file\":");
    page_add_text(page, strcmp(path, "-") ? file_name(path) : "Standard input");
    buffer_puts(page, ",\"warnings\":[");
    session_warnings(call->session, add_warning,
                     &(struct warnings){page, strlen(path) + strlen(": "), false});
    buffer_puts(page, "]}");
    return true;
}

static bool write_page(struct call *call, struct output_file *file)
{
    struct hprof_heap *heap = call_heap(call, 0);
    const char *mark = strstr((const char *)template, DATA_MARK);
    struct buffer page = {0};
    buffer_add(&page, template, (size_t)(mark - (const char *)template));
    bool written = heap && add_data(&page, call, heap);
    buffer_puts(&page, mark + strlen(DATA_MARK));
    progress_clear();
    written =
        written && output_file_write(file, page.bytes, page.length) && output_file_publish(file);
    if (written && !file->stream)
        inform("wrote %s (%s); open it in a browser", file->path,
               format_cell(cell_bytes(page.length)).text);
    buffer_free(&page);
    return written;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static enum exit_status run(struct call *call)
{
    const char *path = option_text(call, "output");
    if (is_same_file(path, call->operands[0]))
        return fail("%s is the dump itself; name another file for the page", path);
    struct output_file file;
    bool written =
        output_file_open(&file, path, option_given(call, "force")) && write_page(call, &file);
    output_file_discard(&file);
    return written ? EXIT_DONE : EXIT_FAILED;
}

const struct command report_command = {
    .name = "report",
    .operands = "FILE",
    .summary = "all of it, as one page to attach to a ticket",
    .details = "The page has the suspects, the dominator tree, the histogram, threads, waste, the "
               "ledger, native memory and counters. It is under 5 MB and needs no network.",
    .example = "report app.hprof -o app.html --no-values",
    .uses = USES_HEAP | USES_OUTPUT,
    .options =
        (const struct option_spec[]){
            {"no-values", OPTION_FLAG,
             .help = "leave out the contents of strings and arrays, which may be secrets"},
            {0},
        },
    .run = run,
};
