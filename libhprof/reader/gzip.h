/*
 * Inflates a gzip file on all cores. The file does not say where its members begin, so each worker
 * inflates speculatively from the next bytes that look like a header. The workers then take turns
 * in file order, and a member is kept if it begins where the previous one ended. After a broken
 * member, the next one that inflates completely is kept.
 */
#ifndef HP_READER_GZIP_H
#define HP_READER_GZIP_H

#include "base/work.h"
#include "reader/source.h"

#include <hprof/reader.h>

/*
 * Inflates every member of `source` into the file `out`, which is in `folder`. Sets `damage` if
 * some were broken.
 */
bool hp_inflate(const struct hp_source *source, int out, const char *folder, struct hp_work *work,
                struct hprof_defect *damage);

#endif
