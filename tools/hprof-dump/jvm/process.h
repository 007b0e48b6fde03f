/*
 * Another process, seen through /proc. It is held by its directory there, so a pid that is reused
 * never leads to a stranger.
 *
 * The process controls its own file system and may be hostile, while we may be root. So its paths
 * are resolved inside its root, and all work there is done with its ids: see process_become().
 */
#ifndef HPROF_DUMP_JVM_PROCESS_H
#define HPROF_DUMP_JVM_PROCESS_H

#include "hprof-dump/jvm/text.h"

struct process {
    pid_t pid;
    pid_t inner_pid; /* what it calls itself, in its own pid namespace */
    uid_t uid;       /* effective */
    gid_t gid;
    char name[32];
    int proc, root, cwd; /* directories; `cwd` may be -1 */
};

/* What changes from moment to moment. */
struct process_state {
    bool stopped;
    bool catches_quit;
    uint64_t resident; /* bytes, or HPROF_ABSENT */
};

/* Complains and returns false where there is no such process, or it is closed to us. */
bool process_open(struct process *process, pid_t pid);
void process_close(struct process *process);

/* False once it has ended. */
bool process_state(const struct process *process, struct process_state *state);
/* Reads a file of its directory in /proc. */
bool process_read(const struct process *process, const char *name, struct text *text);
/* The kernel keeps the first 15 bytes of a thread's name. */
bool process_has_thread(const struct process *process, const char *name);
bool process_signal(const struct process *process, int number);

/* An O_PATH descriptor of a directory, by the absolute path that the process knows it by; or -1. */
int process_open_directory(const struct process *process, const char *path);
/* Opens for reading a regular file that belongs to the process, and is no link; or gives -1. */
int process_open_own_file(const struct process *process, int directory, const char *name);

/*
 * Where we are root, takes the effective ids of the process until process_unbecome(). The pair may
 * not nest. It fails only for a root that is barred from changing ids, and then sets errno.
 */
bool process_become(const struct process *process);
void process_unbecome(void);

#endif
