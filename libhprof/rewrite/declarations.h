/* The top-level records after the strings. VisualVM needs each kind in one unbroken run. */
#ifndef HP_REWRITE_DECLARATIONS_H
#define HP_REWRITE_DECLARATIONS_H

#include "rewrite/job.h"

bool hp_rewrite_declarations(struct hp_rewrite *job);

#endif
