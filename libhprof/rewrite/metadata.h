/* The metadata that describes the whole dump: its figures, its layout's evidence and its damage. */
#ifndef HP_REWRITE_METADATA_H
#define HP_REWRITE_METADATA_H

#include "rewrite/job.h"

bool hp_rewrite_metadata(struct hp_rewrite *job);

#endif
