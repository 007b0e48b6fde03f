/* A JVM's file of counters, through to the records that capture writes of it. */
#include "fuzz/figures.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    use_figures(&(struct figures){.perfdata = {.bytes = (char *)data, .length = size}});
    return 0;
}
