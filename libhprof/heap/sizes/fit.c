/* Holds a candidate layout against the distances between objects. */
#include "heap/sizes/shape.h"

#define MOST_WIDTHS 24 /* that are tried */
#define WIDEST_PADDING 8192

bool hp_arrays_fit(const struct hprof_vm_layout *vm, const struct hp_class *cls)
{
    for (uint32_t i = 0; i < cls->sample_count; i++)
        if (cls->samples[i].distance ==
            hp_layout_array_size(vm, cls->public.element_type, cls->samples[i].length))
            return true;
    return false;
}

/* `padded_only` leaves out the classes that the width of padding does not bear on. */
static struct hp_fit fit_jurors(struct hp_sizes *sizes, bool padded_only)
{
    struct hp_fit fit = {0};
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        if (!shape->juror || (padded_only && !shape->state.contended && !shape->rows &&
                              !(shape->super && shape->super->state.contended)))
            continue;
        uint64_t size = hp_shape_predict(sizes, shape);
        uint64_t bound =
            shape->recorded ? hp_align(shape->bound, sizes->vm.alignment) : shape->bound;
        fit.compared += !!bound;
        fit.exact += bound == size;
        fit.too_large += bound && bound < size;
    }
    return fit;
}

struct hp_fit hp_fit_layout(struct hp_sizes *sizes)
{
    return fit_jurors(sizes, false);
}

struct widths {
    uint32_t items[MOST_WIDTHS];
    unsigned count;
};

/* The width at which so many runs of padding would make up the difference to the bound. */
static void propose(struct widths *widths, int64_t difference, uint64_t padding)
{
    int64_t runs = (int64_t)(padding / HP_USUAL_PADDING);
    int64_t width = runs ? (HP_USUAL_PADDING + difference / runs + 4) / 8 * 8 : -1;
    if (width < 0 || width > WIDEST_PADDING || width == HP_USUAL_PADDING)
        return;
    for (unsigned i = 0; i < widths->count; i++)
        if (widths->items[i] == width)
            return;
    if (widths->count < MOST_WIDTHS)
        widths->items[widths->count++] = (uint32_t)width;
}

/* Returns whether a class that cannot come from the archive has the usual width. */
static bool propose_widths(struct hp_sizes *sizes, struct widths *widths)
{
    bool confirmed = false;
    for (struct hp_shape *shape = sizes->shapes; shape < sizes->shapes + sizes->count; shape++) {
        if (!shape->juror || !shape->bound || !shape->state.padding)
            continue;
        int64_t difference = (int64_t)(shape->bound - hp_shape_size(sizes, shape));
        uint64_t inherited = shape->super ? shape->super->state.inner_padding : 0;
        confirmed |= !difference && (shape->cls->public.loader_id || sizes->release <= 11);
        propose(widths, difference, shape->state.padding);
        propose(widths, difference, shape->state.padding - inherited);
    }
    return confirmed;
}

static uint64_t try_width(struct hp_sizes *sizes, uint32_t width, uint32_t archived)
{
    sizes->vm.contended_padding = width;
    sizes->archive.contended_padding = archived;
    return fit_jurors(sizes, true).exact;
}

/*
 * Classes from the class-data archive keep the usual width whatever the VM's flag says, so each
 * width is tried with and without an archive.
 */
void hp_fit_padding(struct hp_sizes *sizes)
{
    struct widths widths = {0};
    uint64_t usual = try_width(sizes, HP_USUAL_PADDING, HP_USUAL_PADDING), most = usual;
    bool confirmed = propose_widths(sizes, &widths);
    uint32_t best = HP_USUAL_PADDING, best_archived = HP_USUAL_PADDING;
    for (unsigned i = 0; i < 2 * widths.count; i++) {
        uint32_t width = widths.items[i / 2], archived = i % 2 ? HP_USUAL_PADDING : width;
        uint64_t exact = try_width(sizes, width, archived);
        /* One hole can look like wider padding, though seldom of a round width; none like narrower.
         */
        bool round = !confirmed && !(width & (width - 1));
        if (exact > most && (width < HP_USUAL_PADDING || round || exact > usual + 1)) {
            most = exact;
            best = width;
            best_archived = archived;
        }
    }
    try_width(sizes, best, best_archived);
    sizes->padding_assumed = !confirmed && best == HP_USUAL_PADDING;
    if (!sizes->padding_assumed)
        sizes->evidence[HP_FACT_PADDING] = "distances behind contended classes";
}
