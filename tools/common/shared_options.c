#include "common/shared_options.h"

#define MAX_THREADS 1024
#define MAX_LAYOUT_BYTES 8192

const struct shared_option shared_options[] = {
    {USES_OUTPUT, .spec = {"output", OPTION_TEXT, "OUT", "the file to write; - is standard output",
                           .letter = 'o'}},
    {USES_OUTPUT, .spec = {"force", OPTION_FLAG, .help = "replace OUT if it exists"}},
    {USES_CLASS, .spec = {"class", OPTION_TEXT, "GLOB",
                          .help = "select classes by name; only * and ? are wildcards"}},
    {USES_TABLES, .spec = {"format", OPTION_CHOICE, "text|csv|json",
                           .help = "the output format; csv prints only the main table"}},
    {USES_TABLES,
     .spec = {"limit", OPTION_COUNT, "N", "show at most N rows; 0 shows all", .letter = 'n'}},
    {USES_GRAPH, true,
     .spec = {"edges", OPTION_CHOICE, "gc|mat",
              .help =
                  "count what would be freed (gc), or use the object graph of Eclipse MAT (mat)"}},
    {USES_SCAN, true,
     .spec = {"dump", OPTION_COUNT, "N",
              "read the Nth dump of a file that holds several (default: the last)", .min = 1,
              .max = UINT32_MAX}},
    {USES_READER, true,
     .spec = {"index-dir", OPTION_TEXT, "DIR",
              .help = "keep the index and temporary files in DIR"}},
    {USES_GRAPH, true, .spec = {"no-index", OPTION_FLAG, .help = "neither read nor save an index"}},
    {USES_READER, .spec = {"threads", OPTION_COUNT, "N",
                           "use N threads (default: one for each core)", .max = MAX_THREADS}},
    {USES_SCAN, true,
     .spec =
         {"memory", OPTION_SIZE, "SIZE",
          .help =
              "the memory budget, such as 512M; arrays that exceed it go into temporary files"}},
    {USES_SCAN, true,
     .spec = {"header-size", OPTION_SIZE, "BYTES", "override the size of an object's header",
              .min = 1, .max = MAX_LAYOUT_BYTES}},
    {USES_SCAN, true,
     .spec = {"reference-size", OPTION_SIZE, "BYTES", "override the width of a reference", .min = 1,
              .max = 8}},
    {USES_SCAN, true,
     .spec = {"alignment", OPTION_SIZE, "BYTES", "override the alignment of objects", .min = 1,
              .max = MAX_LAYOUT_BYTES}},
    {USES_SCAN, true,
     .spec = {"contended-padding", OPTION_SIZE, "BYTES", "override the padding of @Contended",
              .min = 1, .max = MAX_LAYOUT_BYTES}},
    {USES_SCAN, true,
     .spec = {"array-base", OPTION_SIZE, "BYTES", "override the offset of a byte array's elements",
              .min = 1, .max = MAX_LAYOUT_BYTES}},
    /* The choices are in the order of enum hprof_field_rules. */
    {USES_SCAN, true,
     .spec = {"field-rules", OPTION_CHOICE, "jdk15|jdk8|jdk25|jdk15-append",
              .help = "override how fields are placed"}},
    {0, .spec = {"help", OPTION_FLAG, .help = "show this help", .letter = 'h'}},
    {0, .spec = {"version", OPTION_FLAG, .help = "show the version", .letter = 'V'}},
    {0},
};
