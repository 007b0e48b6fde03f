/* Searches the text in a heap. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_FIND_H
#define HPROF_HEAP_FIND_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

struct hprof_find_query {
    size_t size;
    const char *text;       /* UTF-8; it may occur anywhere in an object's text */
    const char *class_glob; /* as in struct hprof_query; default: all classes */
    uint64_t limit;         /* the maximum number of rows; default: all */
    bool regex;             /* `text` is a regular expression, as hprof-stat(1) describes them */
    bool ignore_case;
    HPROF_END_OF_RELEASE(uint64_t);
};

struct hprof_hit {
    uint64_t id;
    const struct hprof_class *cls;
    const char *owner; /* NULL for an unreachable object */
    /*
     * What refers to the object on the path from its owner: a field, as in "shop.Order.note", or
     * else the class of an array or other object. It is NULL for a root or an unreachable object.
     */
    const char *referrer;
    const char *value; /* The text, or the part around the first match with "..." at each cut. */
    uint64_t total;    /* the number of hits, including those beyond the limit */
};

typedef bool hprof_hit_fn(void *context, const struct hprof_hit *hit);

/*
 * Visits each string, string builder, byte[] and char[] that contains the text: first the reachable
 * ones and then the others, each by address. A string's own array is not a hit besides the string.
 * A malformed pattern fails with HPROF_ERROR_MISUSE, and a redacted dump with
 * HPROF_ERROR_NOT_FOUND.
 */
HPROF_API enum hprof_status hprof_heap_find(struct hprof_heap *heap,
                                            const struct hprof_find_query *query,
                                            hprof_hit_fn *visit, void *context);

HPROF_END_DECLS
#endif
