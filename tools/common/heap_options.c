#include "common/heap_options.h"

#include <stdlib.h>

#include "common/message.h"
#include "common/parse.h"
#include "common/progress.h"

static uint64_t number(const struct arguments *arguments, const char *name)
{
    const struct given_option *given = arguments_find(arguments, name);
    return given ? given->number : 0;
}

/* Wider elements begin at the next multiple of their width. */
static void set_array_bases(struct hprof_vm_layout *layout, uint32_t base)
{
    const uint32_t widths[HPROF_TYPE_LIMIT] = {
        [HPROF_TYPE_OBJECT] = layout->reference ? layout->reference : 4,
        [HPROF_TYPE_BOOLEAN] = 1,
        [HPROF_TYPE_BYTE] = 1,
        [HPROF_TYPE_CHAR] = 2,
        [HPROF_TYPE_SHORT] = 2,
        [HPROF_TYPE_INT] = 4,
        [HPROF_TYPE_FLOAT] = 4,
        [HPROF_TYPE_LONG] = 8,
        [HPROF_TYPE_DOUBLE] = 8,
    };
    for (size_t type = 0; type < HPROF_TYPE_LIMIT; type++)
        if (widths[type])
            layout->array_base[type] = (base + widths[type] - 1) / widths[type] * widths[type];
}

static void read_layout(const struct arguments *arguments, struct hprof_vm_layout *layout)
{
    const struct given_option *rules = arguments_find(arguments, "field-rules");
    *layout = (struct hprof_vm_layout){
        .size = sizeof *layout,
        .header = (uint32_t)number(arguments, "header-size"),
        .reference = (uint32_t)number(arguments, "reference-size"),
        .alignment = (uint32_t)number(arguments, "alignment"),
        .contended_padding = (uint32_t)number(arguments, "contended-padding"),
        .field_rules = rules ? (enum hprof_field_rules)(rules->number + 1) : 0,
    };
    set_array_bases(layout, (uint32_t)number(arguments, "array-base"));
}

enum exit_status heap_options_from_arguments(const struct arguments *arguments,
                                             struct hprof_heap_options *options,
                                             struct hprof_vm_layout *layout)
{
    const struct given_option *index_dir = arguments_find(arguments, "index-dir");
    const struct given_option *mapping = arguments_find(arguments, "mapping");
    read_layout(arguments, layout);
    *options = (struct hprof_heap_options){
        .size = sizeof *options,
        .edges = (enum hprof_edges)number(arguments, "edges"),
        .threads = (unsigned)number(arguments, "threads"),
        .dump = (unsigned)number(arguments, "dump"),
        .no_index = arguments_find(arguments, "no-index"),
        .index_dir = index_dir ? index_dir->text : NULL,
        .memory = number(arguments, "memory"),
        .layout = layout,
        .progress = progress_show,
        .mapping = mapping ? mapping->text : NULL,
        .keep_graph = arguments->command->keeps_graph,
    };
    if (layout->alignment & (layout->alignment - 1))
        return fail_usage("--alignment takes a power of two, not %u", layout->alignment);
    if (layout->reference & (layout->reference - 1))
        return fail_usage("--reference-size takes a power of two, not %u", layout->reference);

    const char *threshold = getenv("HPROF_INDEX_THRESHOLD");
    if (threshold && *threshold) {
        if (!parse_size(threshold, &options->index_threshold))
            return fail_usage("HPROF_INDEX_THRESHOLD is '%s', not a size such as 32M", threshold);
        /* The library would take 0 to mean its default. */
        if (!options->index_threshold)
            options->index_threshold = 1;
    }
    return EXIT_DONE;
}
