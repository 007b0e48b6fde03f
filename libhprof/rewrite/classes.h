/* The classes of the output: which there are, their metadata, and their CLASS_DUMP records. */
#ifndef HP_REWRITE_CLASSES_H
#define HP_REWRITE_CLASSES_H

#include "rewrite/job.h"

/* Lists the dumped classes in file order, and then the stand-ins. */
bool hp_plan_classes(struct hp_rewrite *job);
bool hp_rewrite_class_metadata(struct hp_rewrite *job);
bool hp_rewrite_class_dumps(struct hp_rewrite *job);

#endif
