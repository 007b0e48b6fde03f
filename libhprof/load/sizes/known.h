/* What the JDK's own classes hide from a dump: injected fields and contended padding. */
#ifndef HP_LOAD_SIZES_KNOWN_H
#define HP_LOAD_SIZES_KNOWN_H

#include <hprof/base.h>

#define HP_TYPE_POINTER 1 /* a native pointer, as wide as the machine's word */
#define HP_MOST_INJECTED 8

/* Releases are named by the last long-term one of their kind: 6, 7, 8, 11, 17, 21 or 25. */
struct hp_known {
    const char *name;
    uint8_t first, last; /* releases */
    bool contended;      /* the class as a whole */
    bool fixed_order;    /* see struct hp_layout_class */
    const char *group;   /* the fields of its one contended group, each between spaces */
    const char *unless;  /* the row is not for a class that declares this field */
    struct hp_injected {
        const char *name; /* a class that declares a field of this name does not get it */
        uint8_t type;
    } injected[HP_MOST_INJECTED];
};

/* The first row for a class of the boot loader, or NULL. */
const struct hp_known *hp_known_first(const char *class_name);
/* The class's next row, for other releases, or NULL. */
const struct hp_known *hp_known_next(const struct hp_known *row);
bool hp_known_in_group(const struct hp_known *row, const char *field_name);
/* False for generated classes, and for the parts of the JDK that never use the annotation. */
bool hp_may_be_contended(const char *class_name);

#endif
