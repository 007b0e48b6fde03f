#include "hprof-dump/capture/salvage.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format.h"
#include "common/message.h"
#include "common/output_file.h"

#define BLOCK_BYTES (64 << 10)
#define FILE_HEADER_BYTES 31  /* The version with its NUL, the size of an id, and the time. */
#define RECORD_HEADER_BYTES 9 /* The tag, the time, and the length of the body. */
#define COMPARED_BYTES 64     /* This reaches past the id of a segment's first object. */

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

/*
 * Returns how many bytes of a part the raw dump already ends with. The JVM joins a part by copying
 * it, so the part's beginning is then that of a record in the raw dump.
 */
static off_t joined_bytes(int raw, int part)
{
    uint8_t head[COMPARED_BYTES], record[COMPARED_BYTES];
    ssize_t head_length = pread(part, head, sizeof head, 0);
    struct stat status;
    if (head_length <= 0 || fstat(raw, &status) != 0)
        return 0;
    for (off_t offset = FILE_HEADER_BYTES;;) {
        ssize_t length = pread(raw, record, (size_t)head_length, offset);
        if (length > 0 && memcmp(record, head, (size_t)length) == 0)
            return status.st_size - offset;
        if (length < RECORD_HEADER_BYTES)
            return 0;
        uint32_t body;
        memcpy(&body, record + RECORD_HEADER_BYTES - sizeof body, sizeof body);
        offset += RECORD_HEADER_BYTES + (off_t)ntohl(body);
    }
}

/* Sets `fd` to -1 if the file is missing, as a part is once the JVM has joined all of it. */
static bool open_file(const struct staging *staging, const char *name, int *fd)
{
    *fd = process_open_own_file(staging->process, staging->directory, name);
    if (*fd >= 0 || errno == ENOENT)
        return true;
    return report_failure("cannot open the partial dump: %s", strerror(errno));
}

static bool append_parts(const struct staging *staging, int raw, struct output_file *output,
                         uint64_t *total)
{
    bool is_first = true;
    for (unsigned number = 0; number < MAX_PARTS; number++) {
        char name[32];
        snprintf(name, sizeof name, PART_NAME_FORMAT, number);
        int part;
        if (!open_file(staging, name, &part))
            return false;
        if (part < 0)
            continue;
        /* The parts are joined in order, so only the first one that is left can have been begun. */
        if (is_first)
            lseek(part, joined_bytes(raw, part), SEEK_SET);
        is_first = false;
        bool copied = copy_file(part, output, total);
        close(part);
        if (!copied)
            return false;
    }
    return true;
}

static bool join_files(const struct staging *staging, struct output_file *output, uint64_t *total)
{
    int raw;
    if (!open_file(staging, RAW_NAME, &raw))
        return false;
    if (raw < 0)
        return true;
    bool done = copy_file(raw, output, total) && append_parts(staging, raw, output, total);
    close(raw);
    return done;
}

bool salvage_partial_dump(const struct staging *staging, const char *path, bool replace)
{
    struct output_file output;
    if (!output_file_open(&output, path, replace))
        return false;
    uint64_t total = 0;
    bool done = join_files(staging, &output, &total);
    if (done && total)
        done = output_file_publish(&output);
    output_file_discard(&output);
    if (done && total)
        inform("the partial dump is kept as %s (%s, not redacted); hprof-stat reads what it has",
               path, format_cell(cell_bytes(total)).text);
    return done;
}
