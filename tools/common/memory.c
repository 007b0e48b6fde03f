#include "common/memory.h"

#include <stdlib.h>

#include "common/cleanup.h"

void exit_out_of_memory(void)
{
    cleanup_and_exit("out of memory");
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        exit_out_of_memory();
    return memory;
}

void *reallocate(void *memory, size_t count, size_t size)
{
    memory = reallocarray(memory, count ? count : 1, size);
    if (!memory)
        exit_out_of_memory();
    return memory;
}
