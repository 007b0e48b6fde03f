/*
 * This folder talks to a running JVM. process.h gives safe access to another process, hotspot.h
 * decides whether that process is a HotSpot JVM that may be signalled, and deadline.h bounds every
 * wait.
 *
 * This module is the client side of version 1 of HotSpot's attach protocol, which every JDK
 * supports. The client creates a trigger file and sends SIGQUIT, whereupon the JVM starts to listen
 * on a Unix socket in its /tmp. Each connection then carries one request and its reply. Both
 * functions print an error before they return false.
 */
#ifndef HPROF_DUMP_JVM_ATTACH_H
#define HPROF_DUMP_JVM_ATTACH_H

#include "hprof-dump/jvm/deadline.h"
#include "hprof-dump/jvm/hotspot.h"

#define ATTACH_ARGUMENT_LIMIT 1024

struct attach_request {
    const char *command;
    const char *arguments[3]; /* Unused arguments are NULL. */
    const char *purpose;      /* Completes the phrase "waiting for" in messages. */
};

/* Waits until the JVM listens, and starts its listener if that is necessary and safe. */
bool attach_begin(struct hotspot *jvm, const struct deadline *deadline);
/*
 * Sends one command and reads the whole reply. The reply's status line is dropped, because the JVM
 * also reports 0 for failures. The caller must check the text.
 */
bool attach_send(const struct hotspot *jvm, const struct deadline *deadline,
                 const struct attach_request *request, struct buffer *reply);

#endif
