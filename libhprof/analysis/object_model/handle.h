/*
 * The public object model, <hprof/heap/object.h>, is a thin layer over the primitives that the
 * analyses use. A handle is an object's id, class and offset, and the class leads to the heap. A
 * scan yields handles before hp_offsets_part is ready, so hp_handle_decode() requires that part.
 * After it has succeeded, a function may follow references.
 *
 * classes.c finds classes and fields, objects.c reads single objects, and iterator.c is the frame
 * that members.c and edges.c fill. None of them uses heap->error, so any thread may call them.
 */
#ifndef HP_ANALYSIS_OBJECT_MODEL_HANDLE_H
#define HP_ANALYSIS_OBJECT_MODEL_HANDLE_H

#include "index/offsets.h"

/* Overwrites `*error`, which may be null, and returns the status. */
#define hp_reject(error, status, ...) \
    (hp_error_set(hp_cleared(error), status, HPROF_ABSENT, __VA_ARGS__), status)
#define hp_not_found(error, ...) hp_reject(error, HPROF_ERROR_NOT_FOUND, __VA_ARGS__)

static inline struct hprof_error *hp_cleared(struct hprof_error *error)
{
    if (error)
        error->status = HPROF_OK;
    return error;
}

static inline struct hprof_heap *hp_heap_of(const struct hprof_class *cls)
{
    return hp_class_from(cls)->heap;
}

/* The handle of node 0 is null. So is that of id 0, and an unknown id gives one without a class. */
struct hprof_handle hp_handle_of(const struct hprof_heap *heap, uint32_t node);
struct hprof_handle hp_handle_with_id(const struct hprof_heap *heap, uint64_t id);

/* Decodes the object, or fails because the handle is null or names nothing. */
enum hprof_status hp_handle_decode(struct hprof_handle handle, struct hp_object *object,
                                   struct hprof_error *error);
/* Does the same without the offsets, for a caller that follows no reference. */
enum hprof_status hp_handle_decode_alone(struct hprof_handle handle, struct hp_object *object,
                                         struct hprof_error *error);

/* Types the bits of a value. In a redacted dump, a primitive comes out with the type 0. */
struct hprof_datum hp_datum(const struct hprof_heap *heap, enum hprof_type type, uint64_t bits);
/* Does the same, but fails where the value was redacted. */
enum hprof_status hp_datum_read(const struct hprof_heap *heap, enum hprof_type type, uint64_t bits,
                                struct hprof_datum *out, struct hprof_error *error);

/* Says that an object is not `kind`, such as "a string". */
enum hprof_status hp_reject_kind(struct hprof_handle object, const char *kind,
                                 struct hprof_error *error);
/* This is for a null class or field, which is what a failed lookup leaves behind. */
enum hprof_status hp_reject_null(const char *what, struct hprof_error *error);
enum hprof_status hp_reject_redacted(struct hprof_error *error);
enum hprof_status hp_reject_memory(struct hprof_error *error);

#endif
