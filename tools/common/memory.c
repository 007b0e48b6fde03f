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
    size_t bytes;
    if (__builtin_mul_overflow(count ? count : 1, size, &bytes))
        exit_out_of_memory();
    memory = realloc(memory, bytes);
    if (!memory)
        exit_out_of_memory();
    return memory;
}
