#include "load/sizes/annotations.h"

#include "load/sizes/placement.h"

#define MAX_ATTEMPTS 256
#define WIDEST_FIELD 8

struct search {
    const struct hp_sizes *sizes;
    const struct hp_sized_class *annotated, *measured;
    uint64_t *budget;
    unsigned attempts;
    struct hp_annotations best;
    uint64_t best_error; /* The size under `best` differs from the bound by so many bytes. */
};

static bool is_finished(const struct search *search)
{
    return !search->best_error || search->attempts >= MAX_ATTEMPTS || !*search->budget;
}

static uint64_t size_with(const struct search *search, struct hp_annotations annotations)
{
    const struct hp_sizes *sizes = search->sizes;
    struct hp_assumptions assumptions = search->annotated->assumptions;
    struct hp_layout_state state;
    assumptions.annotations = annotations;
    hp_try_assumptions(sizes, search->annotated, &assumptions, &state, NULL);
    if (search->measured != search->annotated)
        hp_place_fields(sizes, &sizes->vm, search->measured, &(struct hp_assumptions){0}, &state,
                        NULL);
    return hp_layout_instance_size(&sizes->vm, &state);
}

static void try_annotations(struct search *search, struct hp_annotations annotations)
{
    uint64_t size = size_with(search, annotations), bound = search->measured->bound;
    uint64_t error = hp_max(size, bound) - hp_min(size, bound);
    if (error < search->best_error) {
        search->best_error = error;
        search->best = annotations;
    }
    uint64_t cost = 1 + search->annotated->cls->field_count + search->measured->cls->field_count;
    *search->budget -= hp_min(cost, *search->budget);
    search->attempts++;
}

/* Divides each range of consecutive fields into so many groups, from short ranges to long ones. */
static void try_field_ranges(struct search *search, bool on_class, uint64_t groups)
{
    uint64_t fields = search->annotated->cls->field_count;
    if (!groups)
        return;
    for (uint64_t count = groups; count <= fields; count++) {
        for (uint64_t first = 0; first + count <= fields; first++) {
            if (is_finished(search))
                return;
            try_annotations(search, (struct hp_annotations){on_class, (uint16_t)first,
                                                            (uint16_t)count, (uint16_t)groups});
        }
    }
}

/* Each group is aligned anew, so the excess can differ from the blocks by this many bytes. */
static uint64_t tolerance_for(const struct hp_sizes *sizes, uint64_t blocks)
{
    return WIDEST_FIELD * hp_max(blocks / 2, 1) + sizes->vm.alignment;
}

uint64_t hp_padding_blocks(const struct hp_sizes *sizes, uint64_t excess)
{
    uint64_t width = sizes->vm.contended_padding;
    if (!width)
        return 0;
    uint64_t blocks = (excess + width / 2 - 1) / width;
    uint64_t error = hp_max(excess, blocks * width) - hp_min(excess, blocks * width);
    return error <= tolerance_for(sizes, blocks) ? blocks : 0;
}

bool hp_guess_annotations(const struct hp_sizes *sizes, const struct hp_sized_class *annotated,
                          const struct hp_sized_class *measured, uint64_t excess, uint64_t *budget,
                          struct hp_annotations *annotations)
{
    uint64_t blocks = hp_padding_blocks(sizes, excess);
    *annotations = (struct hp_annotations){0};
    if (blocks < HP_MIN_PADDING_BLOCKS)
        return false;

    struct search search = {sizes, annotated, measured, budget,
                            .best_error = tolerance_for(sizes, blocks) + 1};
    if (blocks == HP_MIN_PADDING_BLOCKS)
        try_annotations(&search, (struct hp_annotations){.on_class = true});
    /* There is one block before each group, and one after the last. */
    uint64_t groups = blocks - 1;
    try_field_ranges(&search, false, groups);
    /* An annotation on the class adds two more blocks before JDK 15, and one since. */
    uint64_t class_blocks = sizes->vm.field_rules == HPROF_FIELD_RULES_JDK8 ? 2 : 1;
    if (groups > class_blocks)
        try_field_ranges(&search, true, groups - class_blocks);
    *annotations = search.best;
    return !search.best_error;
}
