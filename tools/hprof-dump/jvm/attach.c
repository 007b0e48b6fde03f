#include "hprof-dump/jvm/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "hprof-dump/refuse.h"

/* Seconds. Where counters show that attach is allowed, silence only means a long collection. */
#define START_WAIT 10
#define LISTENER_WAIT 10
#define ASSURED_LISTENER_WAIT 120

/* What connect_to() gives instead of a descriptor. */
enum {
    NOT_LISTENING = -1,
    BUSY = -2,
    REFUSED = -3, /* with a complaint */
};

struct file_name {
    char text[32];
};

static struct file_name name_for(const struct hotspot *jvm, const char *stem)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, "%s%d", stem, jvm->process.inner_pid);
    return name;
}

/* Waking this JVM would replace the file, and so cut off whoever owns it. */
static int refuse_socket(const struct hotspot *jvm, const char *reason)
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
        result = refuse_socket(jvm, "it is no socket");
    else if (file.st_uid != jvm->process.uid)
        result = refuse_socket(jvm, "it belongs to another user");
    else
        result = connect_handle(jvm, handle);
    close(handle);
    return result;
}

/* The JVM answers only a peer with its own ids. */
static int connect_to(const struct hotspot *jvm)
{
    if (!process_become(&jvm->process))
        return NOT_LISTENING;
    int fd = connect_file(jvm);
    process_unbecome();
    if (fd < 0)
        return fd;
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == jvm->process.pid)
        return fd;
    close(fd);
    return refuse_socket(jvm, "another process listens on it");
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
    return process_state(&jvm->process, &state) ||
           refuse("JVM %d ended while we waited for %s", jvm->process.pid, awaited);
}

/* Without a trigger file of its own user, the JVM takes SIGQUIT as a wish for a thread dump. */
static bool place_trigger(const struct hotspot *jvm, const char *name, bool *created)
{
    const struct process *process = &jvm->process;
    struct stat file;
    if (fstatat(process->cwd, name, &file, 0) == 0 && file.st_uid != process->uid)
        return refuse("another user's %s in the working directory of JVM %d blocks attach; "
                      "remove it",
                      name, process->pid);
    int fd = openat(jvm->tmp, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    *created = fd >= 0;
    if (fd >= 0)
        close(fd);
    else if (errno != EEXIST)
        return refuse("cannot create /tmp/%s for JVM %d: %s; attach needs a writable /tmp", name,
                      process->pid, strerror(errno));
    if (fstatat(jvm->tmp, name, &file, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(file.st_mode) ||
        file.st_uid != process->uid)
        return refuse("/tmp/%s is not a plain file of the user of JVM %d, and so blocks attach",
                      name, process->pid);
    return true;
}

static bool await_listener(const struct hotspot *jvm, const struct patience *patience)
{
    static const char awaited[] = "the attach listener";
    int limit = jvm->perfdata.length ? ASSURED_LISTENER_WAIT : LISTENER_WAIT;
    for (double start = seconds_now(); seconds_now() - start < limit;) {
        int result = probe(jvm);
        if (result != NOT_LISTENING)
            return result != REFUSED;
        progress_show(NULL, "waiting for the JVM to listen", 0, 0);
        if (!is_alive(jvm, awaited) || !patience_wait(patience, -1, awaited))
            return false;
    }
    return refuse("JVM %d did not start its attach listener within %d s; it may be hung, or have "
                  "attach disabled",
                  jvm->process.pid, limit);
}

static bool wake_listener(const struct hotspot *jvm, const struct patience *patience)
{
    const struct process *process = &jvm->process;
    struct file_name trigger = name_for(jvm, ".attach_pid");
    bool created = false;
    bool done = process_become(process) && place_trigger(jvm, trigger.text, &created);
    done = done && (process_signal(process, SIGQUIT) ||
                    refuse("cannot signal JVM %d: %s", process->pid, strerror(errno)));
    process_unbecome();

    done = done && await_listener(jvm, patience);
    if (created && process_become(process)) {
        unlinkat(jvm->tmp, trigger.text, 0);
        process_unbecome();
    }
    return done;
}

bool attach_begin(struct hotspot *jvm, const struct patience *patience)
{
    for (double start = seconds_now(); seconds_now() - start < START_WAIT;) {
        enum hotspot_verdict verdict = hotspot_examine(jvm);
        if (verdict == HOTSPOT_REFUSED)
            return false;
        int result = verdict == HOTSPOT_STARTING ? NOT_LISTENING : probe(jvm);
        if (result != NOT_LISTENING)
            return result != REFUSED;
        if (verdict == HOTSPOT_READY)
            return wake_listener(jvm, patience);
        progress_show(NULL, "waiting for the JVM to start", 0, 0);
        if (!patience_wait(patience, -1, "the JVM to finish starting"))
            return false;
    }
    return refuse("JVM %d neither listens nor handles SIGQUIT, and was left alone; it is still "
                  "starting, so try again, or it runs with -Xrs and has lost /tmp/%s",
                  jvm->process.pid, name_for(jvm, ".java_pid").text);
}

/* A request goes in one piece, since half of one would block the listener. */
static bool send_request(int fd, const struct attach_request *request)
{
    char bytes[32 + COUNT_OF(request->arguments) * (ATTACH_ARGUMENT_LIMIT + 1)];
    char *end = stpcpy(stpcpy(bytes, "1") + 1, request->command) + 1;
    for (size_t i = 0; i < COUNT_OF(request->arguments); i++) {
        const char *argument = request->arguments[i] ? request->arguments[i] : "";
        errno = ENAMETOOLONG;
        if (strlen(argument) > ATTACH_ARGUMENT_LIMIT)
            return false;
        end = stpcpy(end, argument) + 1;
    }
    return send(fd, bytes, (size_t)(end - bytes), MSG_NOSIGNAL) == end - bytes;
}

static bool receive_reply(int fd, const struct patience *patience, const char *purpose,
                          struct text *reply)
{
    for (reply->length = 0; patience_wait(patience, fd, purpose);) {
        ssize_t count = text_read_some(reply, fd);
        if (count == 0 || (count < 0 && errno == ECONNRESET))
            return true;
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return refuse("cannot read %s: %s", purpose, strerror(errno));
        progress_show(NULL, "waiting for the JVM", 0, 0);
    }
    return false;
}

static bool drop_status(const struct hotspot *jvm, const char *purpose, struct text *reply)
{
    struct span rest = text_span(reply);
    if (!span_take_through(&rest, "\n"))
        return refuse("JVM %d hung up instead of giving %s: it has ended, or does not accept our "
                      "user and group",
                      jvm->process.pid, purpose);
    memmove(reply->bytes, rest.at, rest.length);
    reply->length = rest.length;
    return true;
}

bool attach_ask(const struct hotspot *jvm, const struct patience *patience,
                const struct attach_request *request, struct text *reply)
{
    int fd;
    while ((fd = connect_to(jvm)) == BUSY)
        if (!patience_wait(patience, -1, request->purpose))
            return false;
    if (fd == NOT_LISTENING && is_alive(jvm, request->purpose))
        fail("JVM %d stopped listening while we waited for %s", jvm->process.pid, request->purpose);
    if (fd < 0)
        return false;

    bool done =
        send_request(fd, request) ||
        refuse("cannot ask JVM %d for %s: %s", jvm->process.pid, request->purpose, strerror(errno));
    done = done && receive_reply(fd, patience, request->purpose, reply);
    close(fd);
    return done && drop_status(jvm, request->purpose, reply);
}
