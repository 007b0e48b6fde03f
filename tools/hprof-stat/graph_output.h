/* The limits and cells that the commands about the object graph share. */
#ifndef TOOLS_HPROF_STAT_GRAPH_OUTPUT_H
#define TOOLS_HPROF_STAT_GRAPH_OUTPUT_H

#include "common/call.h"

/* The default limit for CSV and JSON, in commands that could print a row for every object. */
#define MACHINE_LIMIT 1000

static inline uint64_t bounded_limit(const struct call *call)
{
    return option_number(call, "limit", output_is_text(call->output) ? call->limit : MACHINE_LIMIT);
}

static inline struct hprof_query bounded_query(const struct call *call)
{
    struct hprof_query query = call_query(call);
    query.limit = bounded_limit(call);
    query.no_values = output_hides_values(call->output);
    return query;
}

/* Returns a query in which the references that `option` names are cleared. `cleared` stores them.
 */
static inline struct hprof_holder_query holder_query(const struct call *call, const char *option,
                                                     const char *cleared[MAX_REPEATS])
{
    struct hprof_query query = bounded_query(call);
    return (struct hprof_holder_query){.size = sizeof(struct hprof_holder_query),
                                       .class_glob = query.class_glob,
                                       .cleared = cleared,
                                       .cleared_count = option_texts(call, option, cleared),
                                       .limit = query.limit,
                                       .no_values = query.no_values};
}

static inline void note_more_holders(const struct call *call)
{
    output_note(call->output, "There are more holders than the search follows, so clearing only "
                              "these is not enough.");
}

/*
 * Returns a step's reference. Text also marks a weak one. The cell is valid until `text` changes.
 */
static inline struct cell cell_via(const struct call *call, const struct hprof_step *step,
                                   struct buffer *text)
{
    if (!step->weakness || !output_is_text(call->output))
        return cell_text(step->via);
    text->length = 0;
    buffer_printf(text, "%s (%s)", step->via, step->weakness);
    return cell_marked(cell_text(buffer_text(text)), true);
}

/* Returns "via: class label" for the text format. `via` and `label` may be NULL. */
static inline struct cell cell_outline(const char *via, const char *name, const char *label,
                                       struct buffer *text)
{
    text->length = 0;
    buffer_printf(text, "%s%s%s%s%s", via ? via : "", via ? ": " : "", name, label ? " " : "",
                  label ? label : "");
    return cell_text(buffer_text(text));
}

static inline void note_unreachable(const struct call *call, uint64_t id)
{
    output_note(call->output,
                "%s is unreachable: no root leads to it, so it is garbage that the "
                "collector has not freed yet.",
                format_cell(cell_id(id)).text);
}

#endif
