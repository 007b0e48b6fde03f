/*
 * The definition of an edge.
 *
 * An instance refers to what its fields and its tails hold, and an array to its elements. A class
 * refers to its superclass, its loader and what its statics hold, and under HPROF_EDGES_GC also to
 * its signers and protection domain. Every object refers to its class. Under HPROF_EDGES_GC, a
 * class or a ClassValue may also have inferred edges (index/inferred_edges.h). The edges that come
 * from roots are in roots.h.
 *
 * The linker, the analyses and the public iterators all read edges with this cursor. It changes
 * nothing, so any thread may use it.
 */
#ifndef HP_MODEL_EDGE_H
#define HP_MODEL_EDGE_H

#include "model/object.h"

struct hp_edge {
    enum hprof_via_kind kind;
    uint64_t target; /* This id is never null, but it may name nothing. */
    /* This is a field's offset, or else the edge's position among those of its kind. */
    uint64_t index;
    const struct hp_class *declarer; /* It is set for a field and for a static. */
    const struct hp_field *field;
    /* This is a static's UTF8 record, the object that names an attribute, or an entry's key. */
    uint64_t name_id;
    bool weak;                   /* The field is Reference.referent. */
    enum hp_inference inference; /* It is set for an inferred edge. */
};

/* The groups of an object's references, in the order in which the cursor reads them. */
enum hp_edge_group {
    HP_EDGES_OF_CLASS,
    HP_EDGES_OF_STATICS,
    HP_EDGES_OF_FIELDS,
    HP_EDGES_OF_ELEMENTS,
    HP_EDGES_OF_ENTRIES,
    HP_EDGES_OF_ATTRIBUTES,
    HP_EDGES_INFERRED,
    HP_EDGE_TO_CLASS,
    HP_EDGES_DONE,
};

#define HP_CLASS_LINKS 4 /* These are the superclass, loader, signers and protection domain. */

struct hp_edge_cursor {
    const struct hprof_heap *heap;
    const struct hp_object *object;
    enum hp_edge_group group;
    uint64_t index;    /* So many slots of the group have been read. */
    uint64_t position; /* So many slots of the object have been read, null ones included. */
    struct hp_field_cursor fields;
    struct hprof_members statics;
    uint64_t class_links[HP_CLASS_LINKS];
    struct hp_inferred_edges inferred;
};

/* Returns the inferred edges that leave an object. */
struct hp_inferred_edges hp_inferred_edges_of(const struct hprof_heap *heap,
                                              const struct hp_object *object);

/* The object must outlive the cursor. */
void hp_edges_begin(struct hp_edge_cursor *cursor, const struct hprof_heap *heap,
                    const struct hp_object *object);
/* Returns false at the end. The edge's slot is cursor->position - 1. */
bool hp_edges_next(struct hp_edge_cursor *cursor, struct hp_edge *edge);
/* Moves forward to a slot. Elements and entries are skipped in constant time. */
void hp_edges_seek(struct hp_edge_cursor *cursor, uint64_t position);

/*
 * Finds the edge to an id that a programmer would name: a strong one before a weak one, and one
 * with a name before one with an index. Returns false where there is none.
 */
bool hp_find_edge(const struct hprof_heap *heap, const struct hp_object *object, uint64_t target,
                  struct hp_edge *edge);

#endif
