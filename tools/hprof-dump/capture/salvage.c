#include "hprof-dump/capture/salvage.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/format.h"
#include "common/message.h"
#include "common/output_file.h"

#define MAX_PARTS 1024 /* The JVM writes one part for each of its dumping threads. */
#define BLOCK_BYTES (64 << 10)

static bool copy_file(int fd, struct output_file *output, uint64_t *total)
{
    char block[BLOCK_BYTES];
    for (ssize_t length; (length = read(fd, block, sizeof block)) != 0;) {
        if (length < 0)
            return report_failure("cannot read the partial dump: %s", strerror(errno));
        if (!output_file_write(output, block, (size_t)length))
            return false;
        *total += (uint64_t)length;
    }
    return true;
}

/* A file may be missing, because the JVM removes each part once it has joined it. */
static bool append(const struct staging *staging, const char *name, struct output_file *output,
                   uint64_t *total)
{
    int fd = process_open_own_file(staging->process, staging->directory, name);
    if (fd < 0 && errno == ENOENT)
        return true;
    if (fd < 0)
        return report_failure("cannot open the partial dump: %s", strerror(errno));
    bool copied = copy_file(fd, output, total);
    close(fd);
    return copied;
}

bool salvage_partial_dump(const struct staging *staging, const char *path, bool replace)
{
    struct output_file output;
    if (!output_file_open(&output, path, replace))
        return false;
    uint64_t total = 0;
    bool done = append(staging, RAW_NAME, &output, &total);
    for (unsigned part = 0; done && part < MAX_PARTS; part++) {
        char name[32];
        snprintf(name, sizeof name, RAW_NAME ".p%u", part);
        done = append(staging, name, &output, &total);
    }
    if (done && total)
        done = output_file_publish(&output);
    output_file_discard(&output);
    if (done && total)
        inform("the partial dump is kept as %s (%s, not redacted); hprof-stat reads what it has",
               path, format_cell(cell_bytes(total)).text);
    return done;
}
