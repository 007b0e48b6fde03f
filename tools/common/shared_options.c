/* The options that several commands take, and what they mean to the library. */
#include <stdlib.h>

#include "common/arguments.h"
#include "common/parse.h"

#define MAX_THREADS 1024
#define MAX_LAYOUT_BYTES 8192

const struct shared_option shared_options[] = {
    {USES_OUTPUT, .spec = {"output", OPTION_TEXT, "OUT", "the file to write; - is standard output",
                           .letter = 'o'}},
    {USES_OUTPUT, .spec = {"force", OPTION_FLAG, .help = "replace OUT if it exists"}},
    {USES_CLASS, .spec = {"class", OPTION_TEXT, "GLOB",
                          .help = "the classes to look at; only * and ? are special"}},
    {USES_TABLES,
     .spec = {"format", OPTION_CHOICE, "text|csv|json", .help = "csv is the main table alone"}},
    {USES_TABLES, .spec = {"limit", OPTION_COUNT, "N", "rows at most; 0 is all", .letter = 'n'}},
    {USES_GRAPH, true,
     .spec = {"edges", OPTION_CHOICE, "gc|mat",
              .help = "count what would be freed, or as Eclipse MAT does"}},
    {USES_SCAN, true,
     .spec = {"dump", OPTION_COUNT, "N", "which of several dumps in the file; default: the last",
              .least = 1, .most = UINT32_MAX}},
    {USES_READER, true,
     .spec = {"index-dir", OPTION_TEXT, "DIR", .help = "where files derived from a dump go"}},
    {USES_GRAPH, true, .spec = {"no-index", OPTION_FLAG, .help = "neither read nor save an index"}},
    {USES_READER,
     .spec = {"threads", OPTION_COUNT, "N", "default: one for each core", .most = MAX_THREADS}},
    {USES_SCAN, true,
     .spec = {"memory", OPTION_SIZE, "SIZE",
              .help = "keep large arrays past this in files, such as 512M"}},
    {USES_SCAN, true,
     .spec = {"header-size", OPTION_SIZE, "BYTES", "override the size of an object's header",
              .least = 1, .most = MAX_LAYOUT_BYTES}},
    {USES_SCAN, true,
     .spec = {"reference-size", OPTION_SIZE, "BYTES", "override the width of a reference",
              .least = 1, .most = 8}},
    {USES_SCAN, true,
     .spec = {"alignment", OPTION_SIZE, "BYTES", "override the alignment of objects", .least = 1,
              .most = MAX_LAYOUT_BYTES}},
    {USES_SCAN, true,
     .spec = {"contended-padding", OPTION_SIZE, "BYTES", "override the padding of @Contended",
              .least = 1, .most = MAX_LAYOUT_BYTES}},
    {USES_SCAN, true,
     .spec = {"array-base", OPTION_SIZE, "BYTES", "override the offset of a byte array's elements",
              .least = 1, .most = MAX_LAYOUT_BYTES}},
    /* In the order of enum hprof_field_rules. */
    {USES_SCAN, true,
     .spec = {"field-rules", OPTION_CHOICE, "jdk15|jdk8|jdk25|jdk15-append",
              .help = "override how fields are placed"}},
    {0, .spec = {"help", OPTION_FLAG, .help = "show this help", .letter = 'h'}},
    {0, .spec = {"version", OPTION_FLAG, .help = "show the version", .letter = 'V'}},
    {0},
};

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

enum exit_status arguments_heap_options(const struct arguments *arguments,
                                        struct hprof_heap_options *options,
                                        struct hprof_vm_layout *layout)
{
    const struct given_option *index_dir = arguments_find(arguments, "index-dir");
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
    };
    if (layout->alignment & (layout->alignment - 1))
        return fail_usage("--alignment takes a power of two, not %u", layout->alignment);
    if (layout->reference & (layout->reference - 1))
        return fail_usage("--reference-size takes a power of two, not %u", layout->reference);

    const char *threshold = getenv("HPROF_INDEX_THRESHOLD");
    if (threshold && *threshold) {
        if (!parse_size(threshold, &options->index_threshold))
            return fail_usage("HPROF_INDEX_THRESHOLD is '%s', not a size such as 32M", threshold);
        options->index_threshold += !options->index_threshold; /* 0 would be the default */
    }
    return EXIT_DONE;
}
