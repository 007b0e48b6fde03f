/* Writes a path as a programmer would, such as "App.CACHE -> entries -> table". */
#ifndef HP_ANALYSIS_PATHS_PATH_TEXT_H
#define HP_ANALYSIS_PATHS_PATH_TEXT_H

#include "analysis/paths/path.h"

#define HP_MAX_TEXT_STEPS 16
#define HP_PATH_TEXT_SIZE 4096

struct hp_path_style {
    uint64_t max_steps;
    bool shows_classes; /* Each step is followed by its class, as in "entries (HashMap)". */
    /* This array by node, which may be null, helps to name the keys of thread locals. */
    const uint32_t *owner;
};

/* It starts zeroed, and may be filled any number of times. */
struct hp_described_path {
    HP_LIST(struct hp_step) steps;
    HP_LIST(const struct hprof_step *) public_steps;
    char text[HP_PATH_TEXT_SIZE];
};

bool hp_describe_path(const struct hp_step_builder *builder, const struct hp_node_path *nodes,
                      const struct hp_path_style *style, struct hp_described_path *path);
void hp_described_path_free(struct hp_described_path *path);

/*
 * Drops the steps before the last static field or global variable, because whatever leads to that
 * is of no concern. It keeps those before a static of a class that `is_skipped`, which may be null.
 */
typedef bool hp_class_test_fn(const void *context, const struct hp_class *cls);
void hp_start_path_at_global(struct hp_node_path *path, hp_class_test_fn *is_skipped,
                             const void *context);

/* Writes the path that `owner`, an array by node, defines to a node, from its last global on. */
bool hp_path_text(const struct hp_step_builder *builder, const uint32_t *owner, uint32_t node,
                  char text[HP_PATH_TEXT_SIZE]);

#endif
