/*
 * hprofdump writes a heap dump of the running CPython, with the sizes that sys.getsizeof() gives.
 * It first marks every live object, as a collector would, and then passes each to the writer.
 *
 * It reads objects directly from memory. Asking Python for a `__dict__`, a frame object or a
 * string's UTF-8 would create one, and so change what is being measured.
 */
#ifndef HPROFDUMP_H
#define HPROFDUMP_H

#define Py_BUILD_CORE_MODULE /* frames and inline attributes have no public API that only reads */
#include <Python.h>
#include <hprof/writer.h>

/* ---- internals.c: all that differs between versions of CPython ---- */

/* Returns the bytes before an instance's address: the GC's links and a managed `__dict__`. */
size_t preheader_size(PyTypeObject *type);
/* Returns the object's `__dict__` as a borrowed reference, or NULL if it has none yet. */
PyObject *existing_dict(PyObject *object);
/* Visits name, then value, of each attribute that an instance holds without a `__dict__`. */
void visit_attributes(PyObject *object, visitproc visit, void *context);
/* Visits the references of a type or code object that are neither members nor seen by the GC. */
void visit_hidden(PyObject *object, visitproc visit, void *context);

struct _PyInterpreterFrame;
/* Returns the caller of `frame`, or the innermost frame if `frame` is NULL, or NULL at the end. */
struct _PyInterpreterFrame *next_frame(PyThreadState *thread, struct _PyInterpreterFrame *frame);
PyCodeObject *frame_code(struct _PyInterpreterFrame *frame);
int frame_line(struct _PyInterpreterFrame *frame);
void visit_frame(struct _PyInterpreterFrame *frame, visitproc visit, void *context);

/* ---- references.c: an object's references, sorted as the writer takes them ---- */

/* `object` may be null, to get only the names. A value may be null. */
typedef void field_fn(void *context, const char *name, PyObject *value);
void visit_fields(PyTypeObject *type, PyObject *object, field_fn *visit, void *context);
/* Visits a sequence's elements, even null ones, or another object's references without a name. */
void visit_items(PyObject *object, visitproc visit, void *context);
/* Visits key, then value, of each entry of a dict. */
void visit_entries(PyObject *object, visitproc visit, void *context);

/* ---- live_set.c: which objects are alive ---- */

struct objects {
    PyObject **at;
    size_t count, capacity;
};

/* The set holds a reference to each object, because a `__sizeof__` may run any code. */
struct live_set {
    struct page *pages; /* sorted by address; a bit for each possible object address */
    size_t page_count, last_page;
    struct objects pending, types; /* the types are sorted by address */
    struct objects held_by_c;
    PyThreadState *threads; /* the head of a list, to whose front C code may add at any time */
    size_t thread_count;
    bool out_of_memory;
};

/* `tracked` is gc.get_objects(). Returns false with MemoryError set. Runs no Python code. */
bool live_set_collect(struct live_set *live, PyObject *tracked);
/* Visits the objects in address order. It stops if `visit` returns nonzero, and returns that. */
int live_set_visit(const struct live_set *live, visitproc visit, void *context);
/* Returns the index of `type` among the types, or their count if it is not there. */
size_t live_set_find_type(const struct live_set *live, const PyTypeObject *type);
void live_set_release(struct live_set *live);

/* ---- write.c ---- */

/* Returns false with an exception set. */
bool write_dump(int fd, const struct live_set *live, PyObject *getsizeof);

#endif
