/* A JVM's file of counters, through to the records that capture writes of it. */
#include "fuzz/fuzz.h"
#include "fuzz/metrics.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    use_metrics(&(struct metrics){.perfdata = {.bytes = (char *)data, .length = size}});
    return 0;
}
