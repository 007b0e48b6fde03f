/*
 * The client side of HotSpot's attach protocol, in its first version, which every JDK speaks.
 * Both functions complain before they return false.
 */
#ifndef HPROF_DUMP_JVM_ATTACH_H
#define HPROF_DUMP_JVM_ATTACH_H

#include "hprof-dump/jvm/hotspot.h"
#include "hprof-dump/jvm/patience.h"

#define ATTACH_ARGUMENT_LIMIT 1024

struct attach_request {
    const char *command;
    const char *arguments[3]; /* NULL for those that are not used */
    const char *purpose;      /* completes "waiting for" */
};

/* Waits until the JVM listens, and wakes its listener where that is needed and safe. */
bool attach_begin(struct hotspot *jvm, const struct patience *patience);
/*
 * Sends one command and reads all of the reply. The status in front is dropped: the JVM also says
 * 0 for failures, so only the text tells.
 */
bool attach_ask(const struct hotspot *jvm, const struct patience *patience,
                const struct attach_request *request, struct text *reply);

#endif
