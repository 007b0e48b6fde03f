/* hprof-stat objects lists the reachable objects that retain the most memory. */
#include "hprof-stat/commands.h"

struct listing {
    struct call *call;
    uint64_t heap_bytes;
    uint64_t first_id;
    bool unreachable;
};

static void begin_table(const struct call *call, bool unreachable)
{
    const struct column columns[] = {
        {.name = "id"},
        {"class", .last = true},
        {.name = "shallow"},
        {"retained", .audience = unreachable ? ONLY_MACHINE : EVERYWHERE},
        {"share", .title = "of heap", .audience = ONLY_TEXT},
        {"dominator", .audience = ONLY_MACHINE},
        {"as_class", .audience = ONLY_MACHINE},
    };
    const char *empty = unreachable ? "No unreachable objects." : "No reachable objects.";
    output_table(call->output,
                 &(struct table){.name = "objects", COLUMNS(columns), .empty = empty});
}

static bool add_object(void *context, const struct hprof_object *object)
{
    struct listing *listing = context;
    if (!listing->first_id)
        listing->first_id = object->id;
    uint64_t bytes = listing->unreachable ? object->shallow : object->retained;
    return OUTPUT_ROW(listing->call->output, cell_id(object->id),
                      cell_class_of(listing->call, object), cell_bytes(object->shallow),
                      cell_bytes(object->retained), cell_share(bytes, listing->heap_bytes),
                      cell_id(object->dominator), cell_as_class(object));
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct hprof_query query = call_query(call);
    query.unreachable = option_given(call, "unreachable");
    struct listing listing = {call, hprof_heap_summary(heap)->bytes, 0, query.unreachable};
    begin_table(call, query.unreachable);
    enum hprof_status status = hprof_heap_objects(heap, &query, add_object, &listing);
    if (listing.first_id && query.unreachable)
        call_hint(call, "to look into the largest object", "show",
                  format_cell(cell_id(listing.first_id)).text, NULL);
    else if (listing.first_id)
        call_hint(call, "to see what the largest object retains", "tree",
                  format_cell(cell_id(listing.first_id)).text, NULL);
    return call_check(heap, status);
}

const struct command objects_command = {
    .name = "objects",
    .operands = "FILE",
    .summary = "list the objects that retain the most memory",
    .details =
        "Lists reachable objects, largest first. An object retains itself and everything that "
        "would be freed with it, so an owner's retained size includes those of the objects that it "
        "owns. CSV and JSON add each object's immediate dominator, where 0x0 is the virtual root.",
    .example = "objects app.hprof --class java.util.HashMap --limit 10",
    .second_example = "objects app.hprof --format csv --limit 1000",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"unreachable", OPTION_FLAG, .help = "list the largest objects that no root leads to"},
            {0},
        },
    .default_limit = 25,
    .limit_every_format = true,
    .run = run,
};
