#include "hprof-dump/allocate.h"

#include <errno.h>
#include <stdlib.h>

#include "common/fault.h"
#include "common/message.h"

static void *checked(void *memory)
{
    if (!memory)
        fail("out of memory");
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return checked(hp_fault(ENOMEM) ? NULL : calloc(count, size));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return checked(hp_fault(ENOMEM) ? NULL : reallocarray(memory, count, size));
}
