/* An open dump: all of its uncompressed bytes in one read-only range, header checked. */
#ifndef HP_READER_READER_H
#define HP_READER_READER_H

#include "base/work.h"

#include <hprof/reader.h>
#include <sys/stat.h>

/* Below this, the sum of all sizes in a dump cannot wrap. */
#define HP_MAX_DUMP_BYTES (1ull << 42)

/* Bytes that are a mapped file where `fd` is not -1, and the caller's otherwise. */
struct hp_source {
    const uint8_t *bytes;
    uint64_t length;
    int fd;
};

struct hprof_reader {
    struct hp_source source;
    struct hprof_file_info info;
    uint64_t first_record;
    struct stat file; /* as it was named; st_mode is 0 for memory and standard input */
    /* What inflating lost, where `message` is not null. */
    struct hprof_defect gzip_damage;
};

/* Opens `path`, or `memory` where that is null. Leaves info.dumps to whoever walks the records. */
struct hprof_reader *hp_reader_open(const char *path, struct hp_source memory,
                                    const char *scratch_dir, struct hp_work *work);

/* Gives back the mapped pages of a range that will not be needed soon. They stay readable. */
void hp_source_release(const struct hp_source *source, uint64_t from, uint64_t to);

/* Fails with what the bytes are instead, unless they begin as a dump or a gzip file does. */
bool hp_check_magic(const uint8_t *bytes, uint64_t length, struct hprof_error *error);
bool hp_is_gzip(const uint8_t *bytes, uint64_t length);
/* Fails where the dump went through a transfer that took it for text. */
bool hp_check_not_mangled(const struct hprof_reader *reader, struct hprof_error *error);

/* Inflates every member of `source` into the file `out`. Sets `damage` where some were broken. */
bool hp_inflate(const struct hp_source *source, int out, struct hp_work *work,
                struct hprof_defect *damage);

#endif
