/* Writes the path to a suspect as a programmer would, such as "App.CACHE -> entries -> table". */
#ifndef HP_ANALYSIS_LEAKS_PATH_TEXT_H
#define HP_ANALYSIS_LEAKS_PATH_TEXT_H

#include "analysis/leaks/suspect.h"
#include "analysis/owners/owner_tree.h"
#include "analysis/paths/step.h"

#define HP_MAX_SUSPECT_STEPS 16
#define HP_PATH_TEXT_SIZE 4096

struct hp_suspect_path {
    struct hp_step steps[HP_MAX_SUSPECT_STEPS];
    size_t count;
    char text[HP_PATH_TEXT_SIZE];
};

/* Fills `path` with the owners that lead to the suspect's accumulation point. */
bool hp_suspect_path(const struct hp_step_builder *builder, const struct hp_owner_tree *owners,
                     const struct hp_suspect *suspect, struct hp_suspect_path *path);

#endif
