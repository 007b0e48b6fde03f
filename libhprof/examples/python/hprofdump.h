/*
 * hprofdump: a heap dump of the running CPython, with the sizes that sys.getsizeof() gives.
 *
 * It reads objects where they lie. Asking Python for a `__dict__`, a frame object or a string's
 * UTF-8 would create one, and so change what is being measured.
 */
#ifndef HPROFDUMP_H
#define HPROFDUMP_H

#define Py_BUILD_CORE_MODULE /* frames and inline attributes have no public API that only reads */
#include <Python.h>
#include <hprof/writer.h>

/* ---- internals.c: all that differs between versions of CPython ---- */

/* The bytes before an instance's address: the collector's links and a managed `__dict__`. */
size_t preheader_size(PyTypeObject *type);
/* Borrowed, or NULL where the object has none yet. */
PyObject *existing_dict(PyObject *object);
/* Visits name, then value, of each attribute that an instance holds without a `__dict__`. */
void visit_attributes(PyObject *object, visitproc visit, void *context);
/* Visits what a type or code object holds and shows neither as a member nor to the collector. */
void visit_hidden(PyObject *object, visitproc visit, void *context);

struct _PyInterpreterFrame;
/* The caller of `frame`, or for NULL the thread's innermost frame. NULL at the end. */
struct _PyInterpreterFrame *next_frame(PyThreadState *thread, struct _PyInterpreterFrame *frame);
PyCodeObject *frame_code(struct _PyInterpreterFrame *frame);
int frame_line(struct _PyInterpreterFrame *frame);
void visit_frame(struct _PyInterpreterFrame *frame, visitproc visit, void *context);

/* ---- references.c: an object's references, sorted as the writer takes them ---- */

/* `object` may be null, to get the names alone. A value may be null. */
typedef void field_fn(void *context, const char *name, PyObject *value);
void visit_fields(PyTypeObject *type, PyObject *object, field_fn *visit, void *context);
/* A sequence's elements, null ones too, or else the references that have no name. */
void visit_items(PyObject *object, visitproc visit, void *context);
/* Visits key, then value, of each entry of a dict. */
void visit_entries(PyObject *object, visitproc visit, void *context);

/* ---- census.c: which objects are alive ---- */

struct objects {
    PyObject **at;
    size_t count, capacity;
};

/* It holds a reference to each object, since a `__sizeof__` may run any code. */
struct census {
    struct page *pages; /* by address: a bit for each place where an object can begin */
    size_t page_count, last_page;
    struct objects pending, types; /* the second by address */
    struct objects held_by_c;
    PyThreadState *threads; /* the newest of a chain; C code may add more before it at any time */
    size_t thread_count;
    bool out_of_memory;
};

/* `tracked` is gc.get_objects(). Returns false with MemoryError set. Runs no Python code. */
bool census_take(struct census *census, PyObject *tracked);
/* In address order, until `visit` returns nonzero, which is passed on. */
int census_visit(const struct census *census, visitproc visit, void *context);
/* The position of `type` among the types, or their count. */
size_t census_find_type(const struct census *census, const PyTypeObject *type);
void census_release(struct census *census);

/* ---- write.c ---- */

/* Returns false with an exception set. */
bool write_dump(int fd, const struct census *census, PyObject *getsizeof);

#endif
