/*
 * Accesses another process through /proc. Its directory there stays open, so a reused pid never
 * leads to a different process.
 *
 * The process controls its own file system and may be hostile, while this tool may run as root. Its
 * paths are therefore resolved inside its root, and all work there is done with its user and group
 * ids. See process_assume_ids().
 */
#ifndef HPROF_DUMP_JVM_PROCESS_H
#define HPROF_DUMP_JVM_PROCESS_H

#include "hprof-dump/jvm/read.h"

struct process {
    pid_t pid;
    pid_t inner_pid; /* Its pid within its own pid namespace. */
    uid_t uid;       /* The effective user id. */
    gid_t gid;
    char name[32];
    bool is_opaque;      /* The kernel hides its mappings, as it does if it has capabilities. */
    int proc, root, cwd; /* Descriptors of directories. `cwd` may be -1. */
};

/* The properties that can change while the process runs. */
struct process_state {
    bool stopped;
    bool catches_quit;
    uint64_t resident; /* The resident size in bytes, or HPROF_ABSENT. */
};

/* Prints an error and returns false if the process does not exist or is not accessible. */
bool process_open(struct process *process, pid_t pid);
void process_close(struct process *process);

/* Returns false once the process has ended. */
bool process_state(const struct process *process, struct process_state *state);
/* Reads a file of its directory in /proc. */
bool process_read(const struct process *process, const char *name, struct buffer *text);
/* The kernel keeps the first 15 bytes of a thread's name. */
bool process_has_thread(const struct process *process, const char *name);
bool process_signal(const struct process *process, int number);

/*
 * Opens a directory with O_PATH, by its absolute path as the process sees it. Returns -1 on
 * failure.
 */
int process_open_directory(const struct process *process, const char *path);
/* Opens a file for reading. Returns -1 unless it is a regular file that the process's user owns. */
int process_open_own_file(const struct process *process, int directory, const char *name);

/*
 * If this tool runs as root, takes the effective ids of the process until process_restore_ids().
 * Calls may not nest. It fails, and sets errno, only if root is not allowed to change ids.
 */
bool process_assume_ids(const struct process *process);
void process_restore_ids(void);

#endif
