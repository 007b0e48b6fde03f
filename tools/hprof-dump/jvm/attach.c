#include "hprof-dump/jvm/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/cleanup.h"
#include "common/message.h"
#include "common/progress.h"

/*
 * These limits are in seconds. If the JVM's counters show that attach is enabled, a delay can only
 * be a long garbage collection, so the wait is longer.
 */
#define START_WAIT 10
#define LISTENER_WAIT 10
#define ENABLED_LISTENER_WAIT 120

#define PROTOCOL_VERSION "1"

/* What connect_to() returns instead of a descriptor. */
enum {
    NOT_LISTENING = -1,
    BUSY = -2,
    REFUSED = -3, /* An error has been printed. */
};

struct file_name {
    char text[32];
};

struct trigger {
    const struct hotspot *jvm;
    struct file_name name;
    bool created; /* We created the file, and so must remove it. */
};

static struct file_name name_for(const struct hotspot *jvm, const char *stem)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, "%s%d", stem, jvm->process.inner_pid);
    return name;
}

/* Starting this JVM's listener would replace the file, and so cut off whoever owns it. */
static int reject_socket(const struct hotspot *jvm, const char *reason)
{
    fail("/tmp/%s is not the attach socket of JVM %d: %s; nothing was sent",
         name_for(jvm, ".java_pid").text, jvm->process.pid, reason);
    return REFUSED;
}

/* Connects by descriptor, so that the socket cannot be swapped after it was checked. */
static int connect_handle(const struct hotspot *jvm, int handle)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", handle);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    int cause = errno;
    if (fd >= 0)
        close(fd);
    if (cause == ECONNREFUSED)
        return NOT_LISTENING;
    if (cause == EAGAIN)
        return BUSY;
    fail("cannot connect to JVM %d: %s", jvm->process.pid, strerror(cause));
    return REFUSED;
}

static int connect_file(const struct hotspot *jvm)
{
    int handle = openat(jvm->tmp, name_for(jvm, ".java_pid").text, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (handle < 0)
        return NOT_LISTENING;
    struct stat file;
    int result;
    if (fstat(handle, &file) != 0 || !S_ISSOCK(file.st_mode))
        result = reject_socket(jvm, "it is not a socket");
    else if (file.st_uid != jvm->process.uid)
        result = reject_socket(jvm, "it belongs to another user");
    else
        result = connect_handle(jvm, handle);
    close(handle);
    return result;
}

/* The JVM answers only a peer that has its own user and group ids. */
static int connect_to(const struct hotspot *jvm)
{
    if (!process_assume_ids(&jvm->process))
        return NOT_LISTENING;
    int fd = connect_file(jvm);
    process_restore_ids();
    if (fd < 0)
        return fd;
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == jvm->process.pid)
        return fd;
    close(fd);
    return reject_socket(jvm, "another process listens on it");
}

static int probe(const struct hotspot *jvm)
{
    int result = connect_to(jvm);
    if (result >= 0)
        close(result);
    return result;
}

static bool is_alive(const struct hotspot *jvm, const char *awaited)
{
    struct process_state state;
    if (process_state(&jvm->process, &state))
        return true;
    return report_failure("JVM %d ended while we waited for %s", jvm->process.pid, awaited);
}

/* Unless its own user has created a trigger file, the JVM answers SIGQUIT with a thread dump. */
static bool create_trigger(struct trigger *trigger)
{
    const struct hotspot *jvm = trigger->jvm;
    const char *name = trigger->name.text;
    const struct process *process = &jvm->process;
    struct stat file;
    if (fstatat(process->cwd, name, &file, 0) == 0 && file.st_uid != process->uid)
        return report_failure("another user's %s in the working directory of JVM %d blocks attach; "
                              "remove it",
                              name, process->pid);
    int fd = openat(jvm->tmp, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    trigger->created = fd >= 0;
    if (fd >= 0)
        close(fd);
    else if (errno != EEXIST)
        return report_failure("cannot create /tmp/%s for JVM %d: %s; attach needs a writable /tmp",
                              name, process->pid, strerror(errno));
    if (fstatat(jvm->tmp, name, &file, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(file.st_mode) ||
        file.st_uid != process->uid)
        return report_failure(
            "/tmp/%s blocks attach, because it is not a regular file that the user of JVM %d owns",
            name, process->pid);
    return true;
}

static bool await_listener(const struct hotspot *jvm, const struct deadline *deadline)
{
    static const char awaited[] = "the attach listener";
    int limit = jvm->perfdata.length ? ENABLED_LISTENER_WAIT : LISTENER_WAIT;
    for (double start = seconds_now(); seconds_now() - start < limit;) {
        int result = probe(jvm);
        if (result != NOT_LISTENING)
            return result != REFUSED;
        progress_show(NULL, "waiting for the JVM to listen", 0, 0);
        if (!is_alive(jvm, awaited) || !deadline_wait(deadline, -1, awaited))
            return false;
    }
    return report_failure(
        "JVM %d did not start its attach listener within %d s; it may be hung, or have "
        "attach disabled",
        jvm->process.pid, limit);
}

static void remove_trigger(void *context)
{
    const struct trigger *trigger = context;
    if (!trigger->created || !process_assume_ids(&trigger->jvm->process))
        return;
    unlinkat(trigger->jvm->tmp, trigger->name.text, 0);
    process_restore_ids();
}

static bool signal_with_trigger(struct trigger *trigger)
{
    const struct process *process = &trigger->jvm->process;
    if (!process_assume_ids(process))
        return report_failure("cannot take the ids of JVM %d: %s", process->pid, strerror(errno));
    bool done = create_trigger(trigger);
    if (done && !process_signal(process, SIGQUIT))
        done = report_failure("cannot signal JVM %d: %s", process->pid, strerror(errno));
    process_restore_ids();
    return done;
}

static bool start_listener(const struct hotspot *jvm, const struct deadline *deadline)
{
    struct trigger trigger = {.jvm = jvm, .name = name_for(jvm, ".attach_pid")};
    struct cleanup cleanup;
    cleanup_register(&cleanup, remove_trigger, &trigger);
    bool done = signal_with_trigger(&trigger) && await_listener(jvm, deadline);
    remove_trigger(&trigger);
    cleanup_unregister(&cleanup);
    return done;
}

bool attach_begin(struct hotspot *jvm, const struct deadline *deadline)
{
    for (double start = seconds_now(); seconds_now() - start < START_WAIT;) {
        enum hotspot_state state = hotspot_examine(jvm);
        if (state == HOTSPOT_REFUSED)
            return false;
        int result = state == HOTSPOT_STARTING ? NOT_LISTENING : probe(jvm);
        if (result != NOT_LISTENING)
            return result != REFUSED;
        if (state == HOTSPOT_READY)
            return start_listener(jvm, deadline);
        progress_show(NULL, "waiting for the JVM to start", 0, 0);
        if (!deadline_wait(deadline, -1, "the JVM to finish starting"))
            return false;
    }
    return report_failure(
        "JVM %d neither listens nor handles SIGQUIT, and was left alone; it is still "
        "starting, so try again, or it runs with -Xrs and has lost /tmp/%s",
        jvm->process.pid, name_for(jvm, ".java_pid").text);
}

/* A request is sent in one call, because a partial request would block the JVM's listener. */
static bool send_request(int fd, const struct attach_request *request)
{
    char bytes[32 + COUNT_OF(request->arguments) * (ATTACH_ARGUMENT_LIMIT + 1)];
    char *end = stpcpy(stpcpy(bytes, PROTOCOL_VERSION) + 1, request->command) + 1;
    for (size_t i = 0; i < COUNT_OF(request->arguments); i++) {
        const char *argument = request->arguments[i] ? request->arguments[i] : "";
        errno = ENAMETOOLONG;
        if (strlen(argument) > ATTACH_ARGUMENT_LIMIT)
            return false;
        end = stpcpy(end, argument) + 1;
    }
    return send(fd, bytes, (size_t)(end - bytes), MSG_NOSIGNAL) == end - bytes;
}

static bool receive_reply(int fd, const struct deadline *deadline, const char *purpose,
                          struct buffer *reply)
{
    for (reply->length = 0; deadline_wait(deadline, fd, purpose);) {
        ssize_t count = read_some(reply, fd);
        if (count == 0 || (count < 0 && errno == ECONNRESET))
            return true;
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return report_failure("cannot read %s: %s", purpose, strerror(errno));
        progress_show(NULL, "waiting for the JVM", 0, 0);
    }
    return false;
}

static bool drop_status(const struct hotspot *jvm, const char *purpose, struct buffer *reply)
{
    struct span rest = span_of_buffer(reply);
    if (!span_take_through(&rest, "\n"))
        return report_failure("JVM %d closed the connection instead of sending %s: it has ended, "
                              "or does not accept our "
                              "user and group",
                              jvm->process.pid, purpose);
    memmove(reply->bytes, rest.at, rest.length);
    reply->length = rest.length;
    return true;
}

static bool exchange(int fd, const struct hotspot *jvm, const struct deadline *deadline,
                     const struct attach_request *request, struct buffer *reply)
{
    if (!send_request(fd, request))
        return report_failure("cannot ask JVM %d for %s: %s", jvm->process.pid, request->purpose,
                              strerror(errno));
    if (!receive_reply(fd, deadline, request->purpose, reply))
        return false;
    return drop_status(jvm, request->purpose, reply);
}

bool attach_send(const struct hotspot *jvm, const struct deadline *deadline,
                 const struct attach_request *request, struct buffer *reply)
{
    int fd;
    while ((fd = connect_to(jvm)) == BUSY)
        if (!deadline_wait(deadline, -1, request->purpose))
            return false;
    if (fd == NOT_LISTENING && is_alive(jvm, request->purpose))
        fail("JVM %d stopped listening while we waited for %s", jvm->process.pid, request->purpose);
    if (fd < 0)
        return false;

    bool done = exchange(fd, jvm, deadline, request, reply);
    close(fd);
    return done;
}
