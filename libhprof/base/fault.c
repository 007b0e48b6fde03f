/* The fault injector is the library's only global state, and exists only with HPROF_FAULTS. */
#include "base/system.h"

#ifdef HPROF_FAULTS
#include <stdatomic.h>

static atomic_ulong calls, failing_call;
static atomic_bool writes_are_short;

unsigned long hp_fault_arm(unsigned long nth, bool short_writes)
{
    failing_call = nth;
    writes_are_short = short_writes;
    return atomic_exchange(&calls, 0);
}

__attribute__((constructor)) static void arm_from_environment(void)
{
    const char *nth = getenv("HPROF_FAULT_AT");
    hp_fault_arm(nth ? strtoul(nth, NULL, 10) : 0, getenv("HPROF_FAULT_SHORT_WRITES"));
}

/* A test that fails each call in turn reads this count to learn when it has tried them all. */
__attribute__((destructor)) static void report_calls(void)
{
    if (getenv("HPROF_FAULT_AT"))
        fprintf(stderr, "fault sites passed: %lu\n", (unsigned long)calls);
}

bool hp_fault(int cause)
{
    if (++calls != failing_call)
        return false;
    errno = cause;
    return true;
}

size_t hp_fault_write_length(size_t length)
{
    return writes_are_short && length > 1 ? length / 2 : length;
}
#endif
