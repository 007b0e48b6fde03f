#include "hprof-dump/jvm/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <hprof/base.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/host.h"
#include "common/message.h"

#define DIRECTORY_HANDLE (O_PATH | O_DIRECTORY | O_CLOEXEC)

/* Positions for status_number(). The lines of ids have the real id, and then the effective one. */
#define FIRST_NUMBER 1
#define EFFECTIVE_ID 2
#define LAST_NUMBER UINT32_MAX

bool process_assume_ids(const struct process *process)
{
    if (getuid() != 0)
        return true;
    if (setegid(process->gid) == 0 && seteuid(process->uid) == 0)
        return true;
    process_restore_ids();
    return false;
}

void process_restore_ids(void)
{
    int cause = errno;
    /* The real ids never change, and any process may return to those. */
    if (getuid() == 0 && (seteuid(0) != 0 || setegid(getgid()) != 0))
        abort();
    errno = cause;
}

/* In a container, root lacks CAP_SYS_PTRACE and can open these files only as their owner. */
static int open_entry(const struct process *process, const char *name, int flags)
{
    int fd = openat(process->proc, name, flags | O_CLOEXEC);
    if (fd < 0 && errno == EACCES && process_assume_ids(process)) {
        fd = openat(process->proc, name, flags | O_CLOEXEC);
        process_restore_ids();
    }
    return fd;
}

bool process_read(const struct process *process, const char *name, struct buffer *text)
{
    return read_all(text, open_entry(process, name, O_RDONLY));
}

/* Returns the Nth number of a line of the status file, from 1, or the last if there are fewer. */
static uint64_t status_number(struct span status, const char *key, unsigned base, unsigned position,
                              uint64_t otherwise)
{
    struct span line;
    uint64_t number = otherwise;
    if (span_find_line(status, key, &line))
        while (position && span_take_number(&line, base, &number))
            position--;
    return number;
}

static bool parse_state(struct span status, struct process_state *state)
{
    struct span letter;
    if (!span_find_line(status, "State:\t", &letter))
        return false;
    if (span_starts(letter, "Z") || span_starts(letter, "X"))
        return false;
    uint64_t caught = status_number(status, "SigCgt:", 16, FIRST_NUMBER, 0);
    uint64_t ignored = status_number(status, "SigIgn:", 16, FIRST_NUMBER, 0);
    uint64_t kibibytes = status_number(status, "VmRSS:", 10, FIRST_NUMBER, HPROF_ABSENT);
    *state = (struct process_state){
        .stopped = span_starts(letter, "T"),
        .catches_quit = (caught & ~ignored) >> (SIGQUIT - 1) & 1,
        .resident = kibibytes == HPROF_ABSENT ? HPROF_ABSENT : kibibytes * 1024,
    };
    return true;
}

bool process_state(const struct process *process, struct process_state *state)
{
    struct buffer text = {0};
    bool alive =
        process_read(process, "status", &text) && parse_state(span_of_buffer(&text), state);
    buffer_free(&text);
    return alive;
}

static bool read_identity(struct process *process)
{
    struct buffer text = {0};
    bool readable = read_all(&text, openat(process->proc, "status", O_RDONLY | O_CLOEXEC));
    struct span status = span_of_buffer(&text), name;
    pid_t leader = (pid_t)status_number(status, "Tgid:", 10, FIRST_NUMBER, 0);
    process->inner_pid = (pid_t)status_number(status, "NSpid:", 10, LAST_NUMBER, process->pid);
    process->uid = (uid_t)status_number(status, "Uid:", 10, EFFECTIVE_ID, 0);
    process->gid = (gid_t)status_number(status, "Gid:", 10, EFFECTIVE_ID, 0);
    if (span_find_line(status, "Name:\t", &name))
        snprintf(process->name, sizeof process->name, "%.*s", SPAN_ARGUMENTS(name));
    buffer_free(&text);

    struct process_state state;
    if (!readable || !process_state(process, &state))
        return report_failure("process %d has ended", process->pid);
    if (leader != process->pid)
        return report_failure("%d is a thread of process %d; use that process id", process->pid,
                              leader);
    return true;
}

/* The list has the ids of the mounts, and their paths from the root of the process that it is of.
 */
static bool shares_our_mounts(const struct process *process)
{
    struct buffer theirs = {0}, ours = {0};
    process_read(process, "mountinfo", &theirs);
    read_all(&ours, open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC));
    bool same = ours.length && ours.length == theirs.length &&
                memcmp(ours.bytes, theirs.bytes, ours.length) == 0;
    buffer_free(&theirs);
    buffer_free(&ours);
    return same;
}

/* A process with capabilities that we lack hides its root, even from its own user. */
static int open_root(struct process *process)
{
    int root = open_entry(process, "root", DIRECTORY_HANDLE);
    if (root >= 0 || errno != EACCES)
        return root;
    process->is_opaque = true;
    if (shares_our_mounts(process))
        return open("/", DIRECTORY_HANDLE);
    errno = EACCES;
    return -1;
}

static bool open_directories(struct process *process)
{
    if (geteuid() != 0 && geteuid() != process->uid)
        return report_failure(
            "process %d (%s) belongs to user %u; run this as that user or as root", process->pid,
            process->name, process->uid);
    if (!process_assume_ids(process))
        return report_failure("cannot take the ids of process %d: %s; run this as user %u",
                              process->pid, strerror(errno), process->uid);
    process_restore_ids();

    process->root = open_root(process);
    if (process->root < 0 && errno == ENOENT)
        return report_failure("process %d (%s) is not a JVM", process->pid, process->name);
    if (process->root < 0)
        return report_failure(
            "cannot access process %d (%s): %s; run this with its user and group, or "
            "as root with CAP_SYS_PTRACE",
            process->pid, process->name, strerror(errno));
    process->cwd = open_entry(process, "cwd", DIRECTORY_HANDLE);
    return true;
}

bool process_open(struct process *process, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *process = (struct process){.pid = pid, .root = -1, .cwd = -1};
    process->proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (process->proc < 0 && errno == ENOENT)
        return report_failure("there is no process %d; `pgrep -a java` lists JVMs", pid);
    if (process->proc < 0)
        return report_failure("cannot open %s: %s", path, strerror(errno));
    if (read_identity(process) && open_directories(process))
        return true;
    process_close(process);
    return false;
}

void process_close(struct process *process)
{
    int *directories[] = {&process->proc, &process->root, &process->cwd};
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        if (*directories[i] >= 0)
            close(*directories[i]);
        *directories[i] = -1;
    }
}

bool process_has_thread(const struct process *process, const char *name)
{
    int fd = open_entry(process, "task", O_RDONLY | O_DIRECTORY);
    DIR *threads = fd < 0 ? NULL : fdopendir(fd);
    if (!threads) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    struct buffer text = {0};
    bool found = false;
    for (const struct dirent *thread; !found && (thread = readdir(threads));) {
        char path[sizeof thread->d_name + sizeof "/comm"];
        snprintf(path, sizeof path, "%s/comm", thread->d_name);
        if (thread->d_name[0] != '.' && read_all(&text, openat(fd, path, O_RDONLY | O_CLOEXEC)))
            found = span_equals(span_trim(span_of_buffer(&text)), name);
    }
    buffer_free(&text);
    closedir(threads);
    return found;
}

/* Older container runtimes answer EPERM to every system call that they do not know. */
static bool is_call_missing(int cause)
{
    return cause == ENOSYS || cause == EPERM;
}

bool process_signal(const struct process *process, int number)
{
    if (host_signal_process(process->proc, number))
        return true;
    /* Before Linux 5.1, a signal needs the pid, which is valid as long as the process is alive. */
    struct process_state state;
    if (!is_call_missing(errno) || !process_state(process, &state))
        return false;
    return kill(process->pid, number) == 0;
}

/* Before Linux 5.6, a symbolic link cannot be confined to a root, so none is followed. */
static int walk_without_links(int root, struct span path)
{
    int directory = openat(root, ".", DIRECTORY_HANDLE);
    for (struct span step; directory >= 0 && span_take_piece(&path, '/', &step);) {
        char name[NAME_MAX + 2];
        if (!step.length)
            continue;
        snprintf(name, sizeof name, "%.*s", SPAN_ARGUMENTS(step));
        errno = EXDEV;
        int next = strcmp(name, "..") ? openat(directory, name, DIRECTORY_HANDLE | O_NOFOLLOW) : -1;
        close(directory);
        directory = next;
    }
    return directory;
}

int process_open_directory(const struct process *process, const char *path)
{
    if (!process_assume_ids(process))
        return -1;
    int fd = host_open_in_root(process->root, path, DIRECTORY_HANDLE);
    if (fd < 0 && is_call_missing(errno))
        fd = walk_without_links(process->root, span_of(path));
    process_restore_ids();
    return fd;
}

int process_open_own_file(const struct process *process, int directory, const char *name)
{
    if (!process_assume_ids(process))
        return -1;
    int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    process_restore_ids();
    struct stat file;
    if (fd >= 0 &&
        (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_uid != process->uid)) {
        close(fd);
        errno = EPERM;
        return -1;
    }
    return fd;
}
