/*
 * How the sizes of a dump are found; hprof-sizes(7) tells it to users.
 *
 * The layout model gives each class a size from its fields, and the least distance from one of its
 * instances to the next object bounds that size from above. Where the two differ, a recipe that
 * explains the difference is taken only if it is likelier than a hole in the heap.
 *
 * All of it runs at every opening, in a few passes over the classes and their samples.
 */
#ifndef HP_LOAD_SIZES_SHAPE_H
#define HP_LOAD_SIZES_SHAPE_H

#include "load/sizes/known.h"
#include "model/object.h"

#define HP_USUAL_PADDING 128
#define HP_INSANE_LAYOUT                                                                           \
    "no VM has this layout: a reference takes 4 or 8 bytes, the alignment is a power of two, and " \
    "no figure is above 65536"

/* Contended annotations that would give a class its size. */
struct hp_guess {
    bool whole;            /* on the class */
    uint16_t first, count; /* a run of its fields, in declaration order... */
    uint16_t groups;       /* ...of which the last groups - 1 stand alone and the rest together */
};

/* What, beyond the declared fields, makes a class as large as it is. */
struct hp_recipe {
    const struct hp_known *known;
    struct hp_guess guess;
    bool archived;  /* laid out when the class-data archive was made, under that VM's flags */
    int64_t excess; /* the bytes that all this leaves unexplained */
};

/* A class as sizing sees it. */
struct hp_shape {
    struct hp_class *cls;
    struct hp_shape *super;
    const struct hp_known *rows; /* the first for its name */
    uint64_t field_bytes;        /* of declared primitives, inherited ones included */
    uint64_t references;         /* declared reference fields, likewise */
    uint64_t bound;              /* the recorded size or the least distance; 0 for none */
    uint32_t witnesses;          /* samples at that distance */
    bool recorded;
    bool may_be_contended;
    bool kin_known; /* it or an ancestor has rows */
    bool juror;     /* one of the classes that candidate layouts are tried on */

    struct hp_recipe recipe;
    struct hp_layout_state state;
    const struct hp_shape *next_placing; /* the nearest ancestor that has fields or an excess */
    bool guessed;                        /* it or an ancestor has a guess or an excess */

    bool vouched;  /* a subclass, too, exceeds the model by whole runs of padding */
    bool unpadded; /* a descendant lies too close to its neighbour for hidden padding */
    struct hp_shape *padded_children[2]; /* of a class with no instances: the two least padded */
};

enum hp_fact {
    HP_FACT_HEADER,
    HP_FACT_REFERENCE,
    HP_FACT_ALIGNMENT,
    HP_FACT_PADDING,
    HP_FACT_RULES,
    HP_FACT_BASES,
    HP_FACT_COUNT,
};

struct hp_sizes {
    struct hprof_heap *heap;
    struct hp_shape *shapes; /* of all but array classes; a superclass before its subclasses */
    size_t count;
    struct hp_shape **by_class; /* by a class's index; NULL for an array class */

    struct hprof_vm_layout vm, archive;
    const char *evidence[HP_FACT_COUNT];
    bool padding_assumed;
    bool overridden;  /* options have changed the layout */
    bool hotspot;     /* its objects are laid out as HotSpot does it */
    bool addresses;   /* distances can be believed */
    bool reversed;    /* fields are dumped last first */
    unsigned release; /* as in struct hp_known */
    unsigned word;    /* the bytes of a native pointer */
};

static inline struct hp_shape *hp_shape_of(const struct hp_sizes *sizes, const struct hp_class *cls)
{
    return cls ? sizes->by_class[cls->index] : NULL;
}

/* No hole is smaller than this. */
static inline uint64_t hp_least_object(const struct hprof_vm_layout *vm)
{
    return hp_align(vm->header, vm->alignment);
}

/* evidence.c */

/* Tells the release and the order of fields from the JDK's own classes. */
void hp_recognize_jdk(struct hp_sizes *sizes);
/* Sets the layout, its evidence and `addresses` for a dump that records no layout. */
bool hp_find_layout(struct hp_sizes *sizes);
/* The same for the class-data archive alone, where the running VM's layout is recorded. */
void hp_find_archive(struct hp_sizes *sizes);

/* fit.c */

struct hp_fit {
    uint64_t compared, exact, too_large; /* classes, by the model's size against their bound */
};

/* Lays out the jurors in sizes->vm. */
struct hp_fit hp_fit_layout(struct hp_sizes *sizes);
/* Whether one of the sampled arrays ends just where the next object begins. */
bool hp_arrays_fit(const struct hprof_vm_layout *vm, const struct hp_class *cls);

/* padding.c: sets the width of contended padding. Returns false when out of memory. */
bool hp_fit_padding(struct hp_sizes *sizes);

/* model.c */

struct hp_placed_field {
    const char *name;
    enum hprof_type type;
    uint64_t offset, size;
    enum hprof_part_kind kind; /* with no name and type, HPROF_PART_UNEXPLAINED */
};
typedef void hp_placed_fn(void *context, const struct hp_placed_field *field);

/* Lays out the class behind `state`, its superclass's, in one VM. `placed` may be null. */
void hp_shape_extend(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                     const struct hp_shape *shape, const struct hp_recipe *recipe,
                     struct hp_layout_state *state, hp_placed_fn *placed, void *context);
/* As above, behind the superclass as it stands and in the dump's own VM. Returns the size. */
uint64_t hp_shape_try(const struct hp_sizes *sizes, const struct hp_shape *shape,
                      const struct hp_recipe *recipe, struct hp_layout_state *state,
                      hp_placed_fn *placed, void *context);
uint64_t hp_shape_adopt(const struct hp_sizes *sizes, struct hp_shape *shape,
                        const struct hp_recipe *recipe);
/* Adopts what the release predicts, or another known recipe that meets the bound exactly. */
uint64_t hp_shape_predict(const struct hp_sizes *sizes, struct hp_shape *shape);

/* Applies the nonzero members of `change` to `vm`. False where the result is not sane. */
bool hp_change_layout(struct hprof_vm_layout *vm, const struct hprof_vm_layout *change);
/* The layout of archived classes, were the VM's changed to `vm`. */
struct hprof_vm_layout hp_archive_beside(const struct hp_sizes *sizes,
                                         const struct hprof_vm_layout *vm);

static inline enum hprof_part_kind hp_field_kind(enum hprof_type type)
{
    return type == HPROF_TYPE_OBJECT ? HPROF_PART_REFERENCE : HPROF_PART_PRIMITIVE;
}

static inline uint64_t hp_shape_size(const struct hp_sizes *sizes, const struct hp_shape *shape)
{
    return hp_layout_instance_size(&sizes->vm, &shape->state);
}

/* holes.c: how often the collector left room behind an object, in each part of the heap. */

#define HP_REGION_BITS 18 /* no collector has smaller regions */

/* The last object of a region may be followed by any amount of unused room, however small. */
static inline bool hp_ends_region(uint64_t id, uint64_t distance)
{
    return (id + distance) % (1 << HP_REGION_BITS) == 0;
}

struct hp_holes;
struct hp_holes *hp_holes_survey(const struct hp_sizes *sizes);
bool hp_holes_none(const struct hp_holes *holes);
/* The chance that there is a hole behind each of the instances that set the class's bound. */
double hp_holes_chance(const struct hp_holes *holes, const struct hp_shape *shape);
/* Of holes, the share that have this size: large ones are rare, and none is less than an object. */
double hp_holes_share(const struct hp_sizes *sizes, uint64_t size);

/* guess.c */

/* How many runs of padding `excess` could be, or 0 where it is no whole number of them. */
uint64_t hp_runs_of_padding(const struct hp_sizes *sizes, uint64_t excess);

/*
 * Looks for annotations on `shape` that give `witness`, itself or a direct subclass, its bound,
 * which is `excess` above its size without them. Spends `*budget`. Returns false where there are
 * none; `guess` is then the nearest, if any came near.
 */
bool hp_guess_padding(const struct hp_sizes *sizes, const struct hp_shape *shape,
                      const struct hp_shape *witness, uint64_t excess, uint64_t *budget,
                      struct hp_guess *guess);

static inline bool hp_guess_pads(const struct hp_guess *guess)
{
    return guess->whole || guess->groups;
}

/* settle.c: gives each shape its recipe. False when out of memory. */
bool hp_settle_shapes(struct hp_sizes *sizes);

/* single.c: objects that are larger than their class says. */

struct hp_statics {
    uint64_t primitives, references; /* bytes */
    uint64_t size;                   /* what they add to a class object */
};

struct hp_statics hp_lay_out_statics(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                                     const struct hp_class *cls);
void hp_size_mirrors(struct hp_sizes *sizes);
bool hp_is_chunk(const struct hp_class *cls);
/* The bytes behind the fields of all of a class's stack chunks. */
uint64_t hp_all_frames(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                       const struct hp_class *cls);
bool hp_size_chunks(struct hp_sizes *sizes);

/* parts.c: hands over the parts of one of the class's objects. False where out of memory. */
bool hp_each_part(const struct hp_sizes *sizes, const struct hp_class *cls, hprof_part_fn *visit,
                  void *context);

#endif
