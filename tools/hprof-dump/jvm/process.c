#include "hprof-dump/jvm/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hprof-dump/refuse.h"

#define DIRECTORY_HANDLE (O_PATH | O_DIRECTORY | O_CLOEXEC)

bool process_become(const struct process *process)
{
    if (getuid() != 0)
        return true;
    if (setegid(process->gid) == 0 && seteuid(process->uid) == 0)
        return true;
    process_unbecome();
    return false;
}

void process_unbecome(void)
{
    int cause = errno;
    /* The real ids never change, and any process may return to those. */
    if (getuid() == 0 && (seteuid(0) != 0 || setegid(getgid()) != 0))
        abort();
    errno = cause;
}

/* The root of a container lacks CAP_SYS_PTRACE, and gets in only as the owner. */
static int open_entry(const struct process *process, const char *name, int flags)
{
    int fd = openat(process->proc, name, flags | O_CLOEXEC);
    if (fd < 0 && errno == EACCES && process_become(process)) {
        fd = openat(process->proc, name, flags | O_CLOEXEC);
        process_unbecome();
    }
    return fd;
}

bool process_read(const struct process *process, const char *name, struct text *text)
{
    return text_load(text, open_entry(process, name, O_RDONLY));
}

/* Number `position`, from 1, of a line of the status file, or the last if there are fewer. */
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

bool process_state(const struct process *process, struct process_state *state)
{
    struct text text = {0};
    struct span letter;
    bool alive = process_read(process, "status", &text) &&
                 span_find_line(text_span(&text), "State:\t", &letter) &&
                 !span_starts(letter, "Z") && !span_starts(letter, "X");
    if (alive) {
        struct span status = text_span(&text);
        uint64_t handled = status_number(status, "SigCgt:", 16, 1, 0) &
                           ~status_number(status, "SigIgn:", 16, 1, 0);
        uint64_t kibibytes = status_number(status, "VmRSS:", 10, 1, HPROF_ABSENT);
        *state = (struct process_state){
            .stopped = span_starts(letter, "T"),
            .catches_quit = handled >> (SIGQUIT - 1) & 1,
            .resident = kibibytes == HPROF_ABSENT ? HPROF_ABSENT : kibibytes * 1024,
        };
    }
    text_free(&text);
    return alive;
}

static bool read_identity(struct process *process)
{
    struct text text = {0};
    bool readable = text_load(&text, openat(process->proc, "status", O_RDONLY | O_CLOEXEC));
    struct span status = text_span(&text), name;
    pid_t leader = (pid_t)status_number(status, "Tgid:", 10, 1, 0);
    process->inner_pid = (pid_t)status_number(status, "NSpid:", 10, UINT32_MAX, process->pid);
    process->uid = (uid_t)status_number(status, "Uid:", 10, 2, 0);
    process->gid = (gid_t)status_number(status, "Gid:", 10, 2, 0);
    if (span_find_line(status, "Name:\t", &name))
        snprintf(process->name, sizeof process->name, "%.*s", SPAN_ARGUMENTS(name));
    text_free(&text);

    struct process_state state;
    if (!readable || !process_state(process, &state))
        return refuse("process %d has ended", process->pid);
    if (leader != process->pid)
        return refuse("%d is a thread of process %d; give that number", process->pid, leader);
    return true;
}

static bool open_directories(struct process *process)
{
    if (geteuid() != 0 && geteuid() != process->uid)
        return refuse("process %d (%s) belongs to user %u; run this as that user or as root",
                      process->pid, process->name, process->uid);
    if (!process_become(process))
        return refuse("cannot take the ids of process %d: %s; run this as user %u", process->pid,
                      strerror(errno), process->uid);
    process_unbecome();

    process->root = open_entry(process, "root", DIRECTORY_HANDLE);
    if (process->root < 0 && errno == ENOENT)
        return refuse("process %d (%s) is not a JVM", process->pid, process->name);
    if (process->root < 0)
        return refuse("cannot look into process %d (%s): %s; run this with its user and group, or "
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
        return refuse("there is no process %d; `pgrep -a java` lists JVMs", pid);
    if (process->proc < 0)
        return refuse("cannot open %s: %s", path, strerror(errno));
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
    struct text text = {0};
    bool found = false;
    for (const struct dirent *thread; !found && (thread = readdir(threads));) {
        char path[sizeof thread->d_name + sizeof "/comm"];
        snprintf(path, sizeof path, "%s/comm", thread->d_name);
        found = thread->d_name[0] != '.' &&
                text_load(&text, openat(fd, path, O_RDONLY | O_CLOEXEC)) &&
                span_equals(span_trim(text_span(&text)), name);
    }
    text_free(&text);
    closedir(threads);
    return found;
}

bool process_signal(const struct process *process, int number)
{
    if (syscall(SYS_pidfd_send_signal, process->proc, number, NULL, 0) == 0)
        return true;
    /* Before Linux 5.1 there is only the pid, which is still right if the process still is. */
    struct process_state state;
    return errno == ENOSYS && process_state(process, &state) && kill(process->pid, number) == 0;
}

/* Before Linux 5.6 a symbolic link cannot be kept inside a root, so none is followed. */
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
    if (!process_become(process))
        return -1;
    struct open_how how = {.flags = DIRECTORY_HANDLE,
                           .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    int fd = (int)syscall(SYS_openat2, process->root, path, &how, sizeof how);
    if (fd < 0 && errno == ENOSYS)
        fd = walk_without_links(process->root, span_of(path));
    process_unbecome();
    return fd;
}

int process_open_own_file(const struct process *process, int directory, const char *name)
{
    if (!process_become(process))
        return -1;
    int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    process_unbecome();
    struct stat file;
    if (fd >= 0 &&
        (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_uid != process->uid)) {
        close(fd);
        errno = EPERM;
        return -1;
    }
    return fd;
}
