/*
 * hprof-stat report runs other commands and embeds their answers in one HTML page. The page's
 * template, style and script are in report/.
 */

#include "common/escape.h"
#include "common/output_file.h"
#include "common/session.h"
#include "hprof-stat/commands.h"
#include "hprof-stat/growth.h"
#include "hprof-stat/report/render_page.h"
#include "hprof-stat/report/stacks.h"

#define DATA_MARK "@DATA@"
#define GROWTH_OWNERS 20
#define GROWTH_BYTES 200000
#define MAX_SECTION_WORDS 3

static const unsigned char template[] = {
#include "report_page.inc"
    0};

/* The budgets add up to less than 5 MB, with room left for the template and the warnings. */
static const struct section {
    const struct command *command;
    size_t kilobytes;
    const char *words[MAX_SECTION_WORDS + 1];
} sections[] = {
    {&summary_command, 50, {"--quick", "--limit", "0"}},
    {&leaks_command, 200, {"--limit", "0"}},
    {&tree_command, 1100, {"--limit", "3000"}},
    {&histogram_command, 1200, {"--retained", "--limit", "0"}},
    {&report_stacks_command, 1500, {NULL}},
    {&waste_command, 150, {"--limit", "0"}},
    {&layout_command, 150, {"--limit", "0"}},
    {&native_command, 50, {"--limit", "0"}},
    {&counters_command, 50, {"--limit", "0"}},
};

static enum exit_status add_answer(struct buffer *page, const struct call *call,
                                   const struct section *section, struct credentials *credentials)
{
    struct page_output answer =
        page_output_open(section->kilobytes * 1000, option_given(call, "no-values"), credentials);
    struct call inner = *call;
    inner.output = &answer.output;
    inner.operands += call_operand_count(call) - 1;

    enum exit_status status = call_command(&inner, section->command, section->words);
    output_finish(&answer.output);
    buffer_printf(page, "\"%s\":%s,\n", section->command->name,
                  buffer_text(&answer.output.pending));
    page_output_free(&answer);
    return status;
}

static void add_growth(struct buffer *page, struct call *call, const struct growth *growth,
                       struct credentials *credentials)
{
    struct page_output answer =
        page_output_open(GROWTH_BYTES, option_given(call, "no-values"), credentials);
    growth_warn(growth, call, &answer.output);
    growth_list(growth, &answer.output, GROWTH_OWNERS, false);
    output_finish(&answer.output);
    buffer_printf(page, "\"growth\":%s,\n", buffer_text(&answer.output.pending));
    page_output_free(&answer);
}

static enum exit_status add_answers(struct buffer *page, struct call *call, struct hprof_heap *heap,
                                    const struct growth *growth)
{
    struct credentials credentials = {0};
    struct buffer answers[COUNT_OF(sections)] = {0};
    enum exit_status status = call_check(heap, credentials_collect(&credentials, heap));
    size_t known_before = credentials.patterns.length;
    for (size_t i = 0; !status && i < COUNT_OF(sections); i++)
        status = add_answer(&answers[i], call, &sections[i], &credentials);
    /* A row can reveal that a value which was written earlier is a credential. */
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const char *json = buffer_text(&answers[i]);
        if (!status && credentials_may_occur(&credentials, known_before, json))
            status = add_answer(page, call, &sections[i], &credentials);
        else
            buffer_puts(page, json);
        buffer_free(&answers[i]);
    }
    if (!status && growth->summary)
        add_growth(page, call, growth, &credentials);
    credentials_free(&credentials);
    return status;
}

/* Appends the words that stand for the dump in the commands which the page suggests. */
static void add_operand(struct buffer *page, const struct call *call, const char *path)
{
    struct buffer word = {0};
    escape_shell(&word, strcmp(path, "-") ? file_name(path) : "FILE");
    call_add_portable_options(call, &word);
    page_add_text(page, buffer_text(&word));
    buffer_free(&word);
}

struct warnings {
    struct buffer *page;
    const char *const *paths; /* Each warning begins with one of these and a colon. */
    bool any;
};

/* The page omits a dump's folder, and also its name if there is only one dump. */
static const char *without_folder(const struct warnings *warnings, const char *text)
{
    for (const char *const *path = warnings->paths; *path; path++) {
        size_t length = strlen(*path);
        if (!strncmp(text, *path, length) && text[length] == ':')
            return text +
                   (warnings->paths[1] ? length - strlen(file_name(*path)) : length + strlen(": "));
    }
    return text;
}

static void add_warning(void *context, const char *text)
{
    struct warnings *warnings = context;
    if (warnings->any)
        buffer_put(warnings->page, ',');
    warnings->any = true;
    page_add_text(warnings->page, without_folder(warnings, text));
}

/* Appends the JSON that base.js describes as the type `Report`. */
static bool add_data(struct buffer *page, struct call *call, const struct growth *growth)
{
    unsigned last = call_operand_count(call) - 1;
    const char *path = call->operands[last];
    struct hprof_heap *heap = call_heap(call, last);
    if (!heap)
        return false;
    const struct hprof_reachability *graph;
    if (call_check(heap, hprof_heap_reachability(heap, &graph)))
        return false;
    buffer_put(page, '{');
    if (add_answers(page, call, heap, growth))
        return false;
    buffer_printf(page, "\"version\":\"%s\",\"valuesHidden\":%s,\"reachable\":", hprof_version(),
                  option_given(call, "no-values") ? "true" : "false");
    page_add_cell(page, cell_bytes(graph->reachable_bytes));
    buffer_puts(page, ",\"file\":");
    page_add_text(page, strcmp(path, "-") ? file_name(path) : "Standard input");
    buffer_puts(page, ",\"operand\":");
    add_operand(page, call, path);
    buffer_puts(page, ",\"warnings\":[");
    session_warnings(call->session, add_warning, &(struct warnings){page, call->operands, false});
    buffer_puts(page, "]}");
    return true;
}

static bool build_page(struct buffer *page, struct call *call, struct growth *growth)
{
    if (call->operands[1] && !growth_read(growth, call, option_given(call, "no-values")))
        return false;
    const char *mark = strstr((const char *)template, DATA_MARK);
    buffer_add(page, template, (size_t)(mark - (const char *)template));
    if (!add_data(page, call, growth))
        return false;
    buffer_puts(page, mark + strlen(DATA_MARK));
    return true;
}

static bool publish_page(const struct buffer *page, struct output_file *file)
{
    progress_clear();
    if (!output_file_write(file, page->bytes, page->length))
        return false;
    if (!output_file_publish(file))
        return false;
    if (!file->stream)
        inform("wrote %s (%s); open it in a browser", file->path,
               format_cell(cell_bytes(page->length)).text);
    return true;
}

static enum exit_status run(struct call *call)
{
    const char *path = option_text(call, "output");
    if (growth_check_operands(call))
        return EXIT_USAGE;
    for (unsigned i = 0; call->operands[i]; i++)
        if (is_same_file(path, call->operands[i]))
            return fail("%s is the dump itself; name another file for the page", path);
    struct output_file file;
    if (!output_file_open(&file, path, option_given(call, "force")))
        return EXIT_FAILED;
    struct buffer page = {0};
    struct growth growth = {0};
    bool written = build_page(&page, call, &growth) && publish_page(&page, &file);
    growth_close(&growth);
    if (written && !option_given(call, "no-values"))
        inform("the page includes values from the heap. What looks like a credential is masked, "
               "but other secrets may remain; --no-values leaves all values out");
    buffer_free(&page);
    output_file_discard(&file);
    return written ? EXIT_DONE : EXIT_FAILED;
}

const struct command report_command = {
    .name = "report",
    .operands = "FILE [LATER...]",
    .summary = "write a self-contained HTML report",
    .details = "The page shows the leak suspects, the dominator tree, the histogram, threads, "
               "waste, the heap's layout, native memory and counters. It is smaller than 5 MB and "
               "needs no network, so it can be attached to a ticket. Given several dumps, oldest "
               "first, it describes the last and opens with a chart of growth by owner. It "
               "includes some values from the heap, and masks those that look like credentials.",
    .example = "report app.hprof -o app.html --no-values",
    .second_example = "report app.hprof -o app.html --force",
    .uses = USES_HEAP | USES_OUTPUT,
    .options =
        (const struct option_spec[]){
            {"no-values", OPTION_FLAG,
             .help = "leave out the contents of strings and arrays, which may be secrets"},
            {0},
        },
    .keeps_graph = true,
    .run = run,
};
