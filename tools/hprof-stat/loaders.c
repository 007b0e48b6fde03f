/* hprof-stat loaders lists the class loaders, and says which of them are dead. */
#include "hprof-stat/commands.h"

#include <string.h>

static const struct column columns[] = {
    {.name = "id"},
    {"class", .audience = ONLY_MACHINE},
    {"name", .audience = ONLY_MACHINE, .values = true},
    {.name = "state"},
    {.name = "classes"},
    {.name = "retained"},
    {.name = "repeated"},
    {"repeated_class", .audience = ONLY_MACHINE},
    {.name = "evidence"},
    {"loader", .audience = ONLY_TEXT},
};

struct listing {
    struct output *output;
    uint64_t dead_id;                         /* This is the first dead loader, or 0. */
    const struct hprof_class *repeated_class; /* That loader repeats this class, if any. */
    struct buffer text;
};

/* The text format has room for only the simple name of the class, and then the loader's name. */
static struct cell cell_loader(const struct hprof_loader *loader, struct buffer *text)
{
    const char *name = loader->object->cls->name, *dot = strrchr(name, '.');
    text->length = 0;
    buffer_printf(text, "%s", dot ? dot + 1 : name);
    if (loader->name)
        buffer_printf(text, " %s", loader->name);
    return cell_text(buffer_text(text));
}

static bool add_loader(void *context, const struct hprof_loader *loader)
{
    struct listing *listing = context;
    if (!listing->dead_id && loader->state == HPROF_LOADER_DEAD) {
        listing->dead_id = loader->object->id;
        listing->repeated_class = loader->repeated_class;
    }
    return OUTPUT_ROW(
        listing->output, cell_id(loader->object->id), cell_text(loader->object->cls->name),
        cell_text(loader->name), cell_text(hprof_loader_state_name(loader->state)),
        cell_count(loader->classes), cell_bytes(loader->retained), cell_count(loader->repeated),
        cell_text(loader->repeated_class ? loader->repeated_class->name : NULL),
        cell_text(loader->evidence), cell_loader(loader, &listing->text));
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct hprof_query query = call_query(call);
    query.limit = 0; /* The table applies the limit, so that it can count the other rows. */
    query.no_values = output_hides_values(call->output);
    struct listing listing = {.output = call->output};
    output_table(call->output, &(struct table){.name = "loaders",
                                               COLUMNS(columns),
                                               .empty = "No class loaders but the boot loader.",
                                               .limit = call->limit});
    enum hprof_status status = hprof_heap_loaders(heap, &query, add_loader, &listing);
    if (listing.repeated_class && output_is_text(call->output))
        output_note(call->output, "The first dead loader repeats %s.",
                    listing.repeated_class->name);
    if (listing.dead_id)
        call_hint(call, "to see what holds the first dead loader", "path",
                  format_cell(cell_id(listing.dead_id)).text, NULL);
    else
        call_hint(call, "to see how much the classes of each loader hold", "tree", "--by", "loader",
                  NULL);
    buffer_free(&listing.text);
    return call_check(heap, status);
}

const struct command loaders_command = {
    .name = "loaders",
    .operands = "FILE",
    .summary = "list the class loaders, live and dead",
    .details =
        "Lists the reachable loaders that define a class, with the dead ones first. A loader "
        "is dead if its framework has stopped it, if it is closed, or if it only repeats "
        "other loaders and runs no thread. 'repeated' counts its classes whose name another "
        "loader defines too.",
    .example = "loaders app.hprof --class '*Webapp*'",
    .second_example = "loaders app.hprof --format json",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .default_limit = 25,
    .run = run,
};
