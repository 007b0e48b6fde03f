#include "writer/fd.h"

#include "base/system.h"

#include <poll.h>

int hp_fd_sink(void *context, const void *data, size_t length)
{
    int fd = *(const int *)context;
    for (size_t done = 0; done < length;) {
        ssize_t written = hp_write(fd, (const char *)data + done, length - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0)
            return EIO;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}
