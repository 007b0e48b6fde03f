#include "analysis/leaks/suspect_row.h"

#include "analysis/describe.h"
#include "analysis/leaks/description.h"
#include "analysis/owners/class_roles.h"
#include "analysis/paths/path_text.h"
#include "base/system.h"
#include "model/vm_names.h"

struct row {
    const struct hp_ownership *ownership;
    struct hp_suspect *suspect;
    struct hp_described_path path; /* It leads to the accumulation point. */
    struct holder_row {
        struct hprof_holder public;
        struct hp_described_path path;
    } * holders;
    const struct hprof_holder **holder_list;
};

/* A static of a dead class is part of the leak, so a path never starts there. */
static bool is_disposable(const void *roles, const struct hp_class *cls)
{
    return ((const uint8_t *)roles)[cls->index] & HP_ROLE_DISPOSABLE;
}

static bool describe(const struct row *row, struct hp_node_path *nodes, bool shows_classes,
                     struct hp_described_path *path)
{
    const struct hp_ownership *ownership = row->ownership;
    struct hp_path_style style = {HP_MAX_TEXT_STEPS, shows_classes, ownership->tree.owner};
    hp_start_path_at_global(nodes, is_disposable, ownership->roles);
    return hp_describe_path(&ownership->builder, nodes, &style, path);
}

static bool describe_point(const struct row *row, bool shows_classes,
                           struct hp_described_path *path)
{
    const struct hp_suspect *suspect = row->suspect;
    const struct hp_owner_tree *tree = &row->ownership->tree;
    struct hp_node_path nodes;
    bool ok = hp_node_path_to(tree->heap, tree->owner, suspect->accumulation_point, &nodes) &&
              describe(row, &nodes, shows_classes, path);
    hp_node_path_free(&nodes);
    /* The list of finalizers belongs to the JVM, so the path goes on to the class at fault. */
    if (hp_suspect_awaits_finalizers(suspect) && hp_bit(tree->held, suspect->accumulation_point))
        hp_append(path->text, sizeof path->text, " -> %s." HP_REFERENT_FIELD " (%s)",
                  suspect->reference_class->public.name, suspect->referent_class->public.name);
    return ok;
}

/* The path of the holder that owns the accumulation point goes on to that. */
static bool describe_holder(const struct row *row, struct hp_holder *holder, struct holder_row *out)
{
    const struct hp_ownership *ownership = row->ownership;
    const struct hp_anchor *anchor =
        hp_anchor_of(&ownership->attribution, row->suspect->accumulation_point);
    if (anchor->reference == holder->reference ? !describe_point(row, true, &out->path)
                                               : !describe(row, &holder->path, true, &out->path))
        return false;
    const struct hp_named_reference *named =
        hp_reference(&ownership->references, holder->reference);
    out->public = (struct hprof_holder){.reference = named->name,
                                        .kind = named->kind,
                                        .count = holder->targets,
                                        .frees_alone = holder->frees_alone,
                                        .path = out->path.text,
                                        .steps = out->path.public_steps.items,
                                        .step_count = out->path.public_steps.count,
                                        .has_more = !row->suspect->holders.is_complete};
    return true;
}

static bool describe_holders(struct row *row)
{
    size_t count = row->suspect->holders.list.count;
    row->holders = hp_calloc(count + 1, sizeof *row->holders);
    row->holder_list = hp_calloc(count + 1, sizeof(const struct hprof_holder *));
    if (!row->holders || !row->holder_list)
        return hp_no_memory(row->ownership->heap);
    for (size_t i = 0; i < count; i++) {
        if (!describe_holder(row, &row->suspect->holders.list.items[i], &row->holders[i]))
            return false;
        row->holder_list[i] = &row->holders[i].public;
    }
    return true;
}

static bool visit_row(const struct row *row, uint64_t reachable_bytes, hprof_suspect_fn *visit,
                      void *context)
{
    const struct hp_suspect *suspect = row->suspect;
    struct hprof_object object = hp_describe(row->ownership->heap, suspect->node);
    char description[HP_DESCRIPTION_SIZE];
    hp_suspect_description(row->ownership, suspect, reachable_bytes, description);
    const struct hprof_portion *contents[HP_MAX_CONTENTS];
    for (size_t i = 0; i < suspect->content_count; i++)
        contents[i] = &suspect->contents[i];
    size_t holders = suspect->holders.list.count;
    struct hprof_suspect public = {.kind = suspect->kind,
                                   .object = &object,
                                   .count = suspect->count,
                                   .retained = suspect->retained,
                                   .description = description,
                                   .path = row->path.text,
                                   .steps = row->path.public_steps.items,
                                   .step_count = row->path.public_steps.count,
                                   .contents = contents,
                                   .content_count = suspect->content_count,
                                   .holders = row->holder_list,
                                   .holder_count = holders,
                                   .frees_all = holders ? suspect->frees_all : HPROF_ABSENT};
    return visit(context, &public);
}

bool hp_visit_suspect(const struct hp_ownership *ownership, struct hp_suspect *suspect,
                      uint64_t reachable_bytes, hprof_suspect_fn *visit, void *context)
{
    struct row row = {ownership, .suspect = suspect};
    bool go_on = describe_point(&row, false, &row.path) && describe_holders(&row);
    if (go_on)
        go_on = visit_row(&row, reachable_bytes, visit, context);
    for (size_t i = 0; row.holders && i < suspect->holders.list.count; i++)
        hp_described_path_free(&row.holders[i].path);
    hp_described_path_free(&row.path);
    free(row.holders);
    free(row.holder_list);
    return go_on;
}
