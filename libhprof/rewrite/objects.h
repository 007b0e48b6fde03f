/*
 * The objects and roots of the output. Most records need no change, so neighbouring ones are
 * collected in a *run*, which the writer copies with one call.
 */
#ifndef HP_REWRITE_OBJECTS_H
#define HP_REWRITE_OBJECTS_H

#include "rewrite/job.h"

bool hp_rewrite_objects(struct hp_rewrite *job);

#endif
