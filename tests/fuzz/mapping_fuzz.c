/* Mapping files. The first byte picks a command, which runs on a fixed heap. */
#include "fuzz/commands.h"
#include "fuzz/fuzz.h"

#include <stdio.h>

#define OBJECT_ID 0x1100

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    char options[64];
    snprintf(options, sizeof options, "--threads 1 --mapping %s", as_file(data + 1, size - 1));
    run_command(command_lines[data[0] % command_line_count], "jvm.hprof", OBJECT_ID, options);
    return 0;
}
