/*
 * Sizing finds out how much memory each object occupies, which a HotSpot dump does not record.
 * hprof-sizes(7) describes the same method for users.
 *
 * There are two kinds of evidence. The layout model (layout/layout.h) places the declared fields of
 * a class as the VM would, which gives a lower bound on its size. Object ids are addresses, so the
 * smallest distance from a sampled instance to the next object gives an upper bound, which this
 * folder calls the *bound*. The two are usually equal. If the bound is larger, the difference is
 * the *excess*. It is either a hidden part of the object, such as @Contended padding, or a *hole*,
 * which is unused memory that the collector left behind the object. An excess becomes part of the
 * size only if it has an explanation that is more likely than a hole.
 *
 * find.c runs these steps whenever a heap is opened. They read only the classes and their samples.
 *
 * 1. bounds.c finds the bound of each class. A size that the dump records takes its place.
 * 2. detect.c finds the layout of the VM, and padding_width.c the width of its padding. They try
 *    candidates on a sample of the classes (fit.c). overrides.c applies what the caller has set.
 * 3. placement.c lays out each class, with what known.c says about the classes of the JDK.
 * 4. excess.c decides what each excess is. holes.c gives it the probability of a hole, and
 *    annotations.c searches for @Contended annotations that would explain the excess.
 * 5. mirrors.c and chunks.c size the objects that are larger than their class says.
 *
 * The result is kept in struct hp_sizes, so that parts.c can later list the parts of an object and
 * a forecast can lay out the same classes in another VM.
 */
#ifndef HP_LOAD_SIZES_SIZES_H
#define HP_LOAD_SIZES_SIZES_H

#include "layout/layout.h"
#include "load/sizes/known.h"
#include "model/heap.h"

#define HP_DEFAULT_PADDING 128 /* This is the default of -XX:ContendedPaddingWidth. */

/*
 * Guessed @Contended annotations. A range of fields in declaration order is annotated. The last
 * `groups - 1` of them each form a group of their own, and the others share one.
 */
struct hp_annotations {
    bool on_class;
    uint16_t first_field, field_count;
    uint16_t groups;
};

/* Everything apart from the declared fields that the layout of a class is assumed to depend on. */
struct hp_assumptions {
    const struct hp_known_class *known;
    struct hp_annotations annotations;
    bool archived;  /* The class was laid out with the flags of the class-data archive. */
    int64_t excess; /* So many bytes belong to the object although nothing above explains them. */
};

/* What sizing knows about a class that is not an array class. */
struct hp_sized_class {
    struct hp_class *cls;
    struct hp_sized_class *super;
    const struct hp_known_class *known_rows; /* This is the first row for its name, or null. */
    bool may_be_contended;
    bool has_known_ancestor; /* The class or one of its ancestors has rows in known.c. */
    bool in_fit_sample;      /* Candidate layouts of the VM are tried on this class. */
    struct hp_sized_class *next_sampled;

    /* These count its declared fields, including the inherited ones. */
    uint64_t primitive_bytes, reference_count;

    uint64_t bound; /* This is the recorded size or the smallest distance, or 0 for neither. */
    uint32_t samples_at_bound;
    bool recorded;

    /* hp_apply_assumptions() sets these. */
    struct hp_assumptions assumptions;
    struct hp_layout_state state;
    const struct hp_sized_class *ancestor_with_fields; /* Ancestors that add nothing are skipped. */
    bool guessed; /* The class or an ancestor has guessed annotations or an excess. */
};

/* The properties of the VM's layout, each of which has its own evidence. */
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
    struct hp_sized_class *classes; /* A superclass comes before its subclasses. */
    size_t count;
    struct hp_sized_class **by_class; /* Indexed by hp_class.index. An array class has null. */
    struct hp_sized_class *first_sampled, *last_sampled; /* These list the fit sample. */

    struct hprof_vm_layout vm;
    struct hprof_vm_layout archive; /* Classes from the class-data archive have this layout. */
    const char *evidence[HP_FACT_COUNT];
    bool padding_assumed;   /* No class has confirmed the width of padding. */
    bool overridden;        /* The caller has changed the layout. */
    bool is_hotspot;        /* Objects are laid out by HotSpot's rules. */
    bool ids_are_addresses; /* The distances between ids can be trusted. */
    bool fields_reversed;   /* The dump lists the fields of a class from last to first. */
    unsigned release;       /* This is a JDK release as struct hp_known_class names them. */
    unsigned pointer_size;  /* This is the size of a native pointer. */
};

/* Loops over the classes so that each superclass comes before its subclasses. */
#define HP_FOR_EACH_SIZED_CLASS(sized, sizes)                \
    for (struct hp_sized_class * (sized) = (sizes)->classes; \
         (sized) < (sizes)->classes + (sizes)->count; (sized)++)

/* Returns null for an array class, or if `cls` is null. */
static inline struct hp_sized_class *hp_sized_class_of(const struct hp_sizes *sizes,
                                                       const struct hp_class *cls)
{
    return cls ? sizes->by_class[cls->index] : NULL;
}

/* Returns the size of an instance under the class's current assumptions. */
static inline uint64_t hp_modelled_size(const struct hp_sizes *sizes,
                                        const struct hp_sized_class *sized)
{
    return hp_layout_instance_size(&sizes->vm, &sized->state);
}

/* A hole is left by at least one dead object, so it is never smaller than this. */
static inline uint64_t hp_min_object_size(const struct hprof_vm_layout *vm)
{
    return hp_align(vm->header, vm->alignment);
}

static inline bool hp_has_annotations(const struct hp_annotations *annotations)
{
    return annotations->on_class || annotations->groups;
}

#endif
