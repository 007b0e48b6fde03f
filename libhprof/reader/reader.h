/*
 * The reader turns a file into records, and trusts none of its bytes.
 *
 * Opening gives all of the uncompressed dump as one read-only range of memory (source.h). A pipe or
 * a gzip file is first copied to a temporary file (gzip.h). A file that is not a dump, or that was
 * transferred as text, is refused with an explanation (magic.h, mangling.h).
 *
 * The rest works on two levels. A walk (framing.h) steps through the top-level records. Where a
 * length is wrong or bytes are garbage, it finds the next real record (probe.h) and reports a
 * defect. Within a heap segment, sub-records have no length field, so subrecord.h computes each
 * length. Whatever these two accept lies within the file, and is decoded without further checks.
 *
 * The public cursor combines both levels. The heap's scan uses them directly, so that it can divide
 * the segments among threads. An open reader never changes, and any number of threads may share it.
 */
#ifndef HP_READER_READER_H
#define HP_READER_READER_H

#include "base/work.h"
#include "reader/source.h"

#include <hprof/reader.h>
#include <sys/stat.h>

struct hprof_reader {
    struct hp_source source;
    struct hprof_file_info info;
    uint64_t first_record;
    struct stat file; /* of the file that was named; st_mode is 0 for memory and standard input */
    bool is_unpacked; /* that file is an archive, and the source is its dump */
    struct hprof_defect gzip_damage; /* its message is null unless inflating lost data */
};

/*
 * Opens `path`, or `memory` if `path` is null. The source then has the bytes as they are stored,
 * and the reader is of no use before hp_reader_unwrap().
 */
struct hprof_reader *hp_reader_open(const char *path, struct hp_source memory,
                                    const char *scratch_dir, struct hp_work *work);
/* Replaces a gzipped source or an archive with a copy from an earlier run, which must be mapped. */
void hp_reader_borrow_copy(struct hprof_reader *reader, const void *bytes, uint64_t length,
                           bool is_of_archive);
/* Replaces an archive with the dump that was unpacked from it. The caller keeps `fd`. */
bool hp_reader_map_unpacked(struct hprof_reader *reader, int fd, struct hprof_error *error);
/*
 * Inflates the source if necessary, and reads its header. It does not set info.dumps, because only
 * a walk over all records can count them.
 */
bool hp_reader_unwrap(struct hprof_reader *reader, const char *scratch_dir, struct hp_work *work);

#endif
