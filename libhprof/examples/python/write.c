/*
 * Passes the live objects to the writer. Each type appears twice. It is a class of no bytes, which
 * gives its instances their name and fields, and it is also an object of its metatype.
 */
#include "hprofdump.h"

#include <fnmatch.h>

#define BUFFER_BYTES (256 << 10)
#define MAX_TEXT_LENGTH (1 << 20) /* characters */
#define MAX_NUMBER_BYTES 64       /* the size of the largest int whose digits are written */

struct class
{
    struct hprof_writer_class handle;
    struct hprof_field_spec *fields;
    size_t field_count;
};

struct dump {
    struct hprof_writer *writer;
    const struct live_set *live;
    PyObject *getsizeof;
    struct class *classes; /* one for each live type */
    uint64_t *values;      /* room for the fields of any class */
    size_t value_count, max_fields;
    char buffer[BUFFER_BYTES];
};

static PyObject *utf8(PyObject *text)
{
    return text ? PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace") : NULL;
}

/* Returns a borrowed string. Unlike a lookup by hash, this creates no key and calls no `__eq__`. */
static PyObject *string_entry(PyObject *dict, const char *name)
{
    PyObject *key, *value;
    for (Py_ssize_t at = 0; dict && PyDict_Next(dict, &at, &key, &value);)
        if (PyUnicode_Check(key) && !PyUnicode_CompareWithASCIIString(key, name))
            return PyUnicode_Check(value) ? value : NULL;
    return NULL;
}

static PyObject *type_name(PyTypeObject *type)
{
    bool on_heap = type->tp_flags & Py_TPFLAGS_HEAPTYPE;
    PyObject *module = on_heap ? string_entry(type->tp_dict, "__module__") : NULL;
    if (module)
        return PyUnicode_FromFormat("%U.%U", module, ((PyHeapTypeObject *)type)->ht_qualname);
    return PyUnicode_FromFormat(strchr(type->tp_name, '.') ? "%s" : "builtins.%s", type->tp_name);
}

/* ---- Classes ---- */

/*
 * Returns the name as a bytes object. A name that could be mistaken for an array's or for one of
 * Java's own gets an underscore at each end.
 */
static PyObject *class_name(PyTypeObject *type)
{
    PyObject *name = type_name(type);
    Py_XSETREF(name, utf8(name));
    const char *text = name ? PyBytes_AS_STRING(name) : "";
    if (!fnmatch("java[./]lang[./]*", text, 0) || !fnmatch("*\\[]", text, 0) || *text == '[')
        Py_SETREF(name, PyBytes_FromFormat("_%s_", text));
    return name;
}

static void add_field(void *context, const char *name, PyObject *Py_UNUSED(value))
{
    struct class *cls = context;
    if (cls->fields)
        cls->fields[cls->field_count] =
            (struct hprof_field_spec){name, HPROF_TYPE_OBJECT, HPROF_NO_OFFSET, 0};
    cls->field_count++;
}

static unsigned extras_of(PyTypeObject *type)
{
    unsigned long flags = type->tp_flags;
    bool has_text = flags & (Py_TPFLAGS_UNICODE_SUBCLASS | Py_TPFLAGS_TYPE_SUBCLASS) ||
                    PyType_IsSubtype(type, &PyModule_Type) || type == &PyFunction_Type ||
                    type == &PyCode_Type || type == &PyLong_Type || type == &PyFloat_Type;
    bool has_items =
        type == &PyCode_Type || flags & (Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_LIST_SUBCLASS |
                                         Py_TPFLAGS_TUPLE_SUBCLASS | Py_TPFLAGS_TYPE_SUBCLASS);
    unsigned extras = HPROF_EXTRA_SIZE;
    if (has_text)
        extras |= HPROF_EXTRA_TEXT;
    if (flags & Py_TPFLAGS_DICT_SUBCLASS)
        extras |= HPROF_EXTRA_ENTRIES;
    else if (has_items)
        extras |= HPROF_EXTRA_ITEMS;
    if (flags & Py_TPFLAGS_MANAGED_DICT)
        extras |= HPROF_EXTRA_ATTRIBUTES;
    return extras;
}

static bool declare_class(struct dump *dump, struct class *cls, PyTypeObject *type)
{
    visit_fields(type, NULL, add_field, cls);
    cls->fields = calloc(cls->field_count + 1, sizeof *cls->fields);
    if (!cls->fields)
        return PyErr_NoMemory();
    cls->field_count = 0;
    visit_fields(type, NULL, add_field, cls);
    dump->max_fields = Py_MAX(dump->max_fields, cls->field_count);

    PyObject *name = class_name(type);
    if (!name)
        return false;
    size_t min_size = Py_MAX(sizeof(PyObject), cls->field_count * sizeof(PyObject *));
    struct hprof_class_spec spec = {.size = sizeof spec,
                                    .name = PyBytes_AS_STRING(name),
                                    .instance_size = Py_MAX((size_t)type->tp_basicsize, min_size) +
                                                     preheader_size(type),
                                    .fields = cls->fields,
                                    .field_count = cls->field_count,
                                    .extras = extras_of(type)};
    hprof_write_class(dump->writer, &cls->handle, &spec);
    Py_DECREF(name);
    return true;
}

static bool declare_classes(struct dump *dump)
{
    const struct objects *types = &dump->live->types;
    for (size_t i = 0; i < types->count; i++)
        if (!declare_class(dump, &dump->classes[i], (PyTypeObject *)types->at[i]))
            return false;
    dump->values = calloc(dump->max_fields + 1, sizeof *dump->values);
    return dump->values || PyErr_NoMemory();
}

/* ---- Threads and roots ---- */

/* Returns the threading.Thread of a thread state as a borrowed reference, or NULL. */
static PyObject *thread_object(const PyThreadState *thread)
{
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "threading"), *ident, *object;
    PyObject *active = module && PyModule_Check(module)
                           ? PyDict_GetItemString(PyModule_GetDict(module), "_active")
                           : NULL;
    for (Py_ssize_t at = 0; active && PyDict_Next(active, &at, &ident, &object);)
        if (PyLong_CheckExact(ident) && PyLong_AsUnsignedLongMask(ident) == thread->thread_id)
            return object;
    return NULL;
}

struct name_search {
    PyObject *name;
    bool is_next;
};

static int find_name(PyObject *object, void *context)
{
    struct name_search *search = context;
    if (search->is_next && !search->name && PyUnicode_Check(object))
        search->name = object;
    search->is_next = PyUnicode_Check(object) && !PyUnicode_CompareWithASCIIString(object, "_name");
    return 0;
}

/* Returns `text` as UTF-8 that lives as long as the list `keep`, or NULL with an exception set. */
static const char *kept_utf8(PyObject *keep, PyObject *text)
{
    PyObject *bytes = PyErr_Occurred() ? NULL : utf8(text);
    const char *kept = bytes && !PyList_Append(keep, bytes) ? PyBytes_AS_STRING(bytes) : NULL;
    Py_XDECREF(bytes);
    return kept;
}

static bool declare_thread(struct dump *dump, struct hprof_writer_thread *handle,
                           PyThreadState *thread)
{
    size_t depth = 0, count = 0;
    for (struct _PyInterpreterFrame *frame = NULL; (frame = next_frame(thread, frame));)
        depth++;
    struct hprof_frame_spec *frames = calloc(depth + 1, sizeof *frames);
    PyObject *keep = frames ? PyList_New(0) : PyErr_NoMemory(), *object = thread_object(thread);
    for (struct _PyInterpreterFrame *frame = NULL; keep && (frame = next_frame(thread, frame));)
        frames[count++] =
            (struct hprof_frame_spec){.method = kept_utf8(keep, frame_code(frame)->co_qualname),
                                      .file = kept_utf8(keep, frame_code(frame)->co_filename),
                                      .line = frame_line(frame)};
    struct name_search search = {object ? string_entry(existing_dict(object), "_name") : NULL,
                                 false};
    if (object)
        visit_attributes(object, find_name, &search);
    char unnamed[40];
    snprintf(unnamed, sizeof unnamed, "thread %lu", thread->native_thread_id);
    hprof_write_thread(dump->writer, handle, HPROF_ID(object),
                       search.name ? kept_utf8(keep, search.name) : unnamed, frames, count);
    Py_XDECREF(keep);
    free(frames);
    return !PyErr_Occurred();
}

struct root {
    struct hprof_writer *writer;
    enum hprof_root_kind kind;
    const struct hprof_writer_thread *thread;
    uint32_t frame;
};

static int write_root(PyObject *object, void *context)
{
    const struct root *root = context;
    hprof_write_root(root->writer, root->kind, HPROF_ID(object), root->thread, root->frame);
    return 0;
}

static void write_thread_roots(struct dump *dump, const struct hprof_writer_thread *handle,
                               PyThreadState *thread)
{
    struct root root = {dump->writer, HPROF_ROOT_THREAD_BLOCK, handle, 0};
    write_root(thread->dict, &root);
    write_root(thread->context, &root);
    root.kind = HPROF_ROOT_JAVA_FRAME;
    for (struct _PyInterpreterFrame *frame = NULL; (frame = next_frame(thread, frame));
         root.frame++)
        visit_frame(frame, write_root, &root);
}

static bool write_threads(struct dump *dump, struct hprof_writer_thread *handles)
{
    size_t count = dump->live->thread_count, i = 0;
    for (PyThreadState *each = dump->live->threads; each && i < count; each = each->next)
        if (!declare_thread(dump, &handles[i++], each))
            return false;
    i = 0;
    for (PyThreadState *each = dump->live->threads; each && i < count; each = each->next)
        write_thread_roots(dump, &handles[i++], each);
    return true;
}

static void write_global_roots(struct dump *dump)
{
    const struct live_set *live = dump->live;
    struct root root = {.writer = dump->writer, .kind = HPROF_ROOT_JNI_GLOBAL};
    PyObject *module;
    for (Py_ssize_t at = 0; PyDict_Next(PyImport_GetModuleDict(), &at, NULL, &module);)
        write_root(module, &root);
    root.kind = HPROF_ROOT_UNKNOWN;
    write_root(PyImport_GetModuleDict(), &root);
    for (size_t i = 0; i < live->types.count; i++)
        if (!PyType_HasFeature((PyTypeObject *)live->types.at[i], Py_TPFLAGS_HEAPTYPE))
            write_root(live->types.at[i], &root);
    for (size_t i = 0; i < live->held_by_c.count; i++)
        write_root(live->held_by_c.at[i], &root);
}

/* ---- Objects ---- */

/*
 * Returns 0, which selects the class's size, if `__sizeof__` fails. An exception such as
 * KeyboardInterrupt stays set.
 */
static uint64_t size_of(const struct dump *dump, PyObject *object)
{
    PyObject *size = PyObject_CallOneArg(dump->getsizeof, object);
    Py_ssize_t bytes = size ? PyLong_AsSsize_t(size) : -1;
    Py_XDECREF(size);
    if (bytes < 0 && PyErr_ExceptionMatches(PyExc_Exception))
        PyErr_Clear();
    return (uint64_t)Py_MAX(bytes, 0);
}

/* Returns a new bytes object, or NULL for an object without text. */
static PyObject *text_of(PyObject *object, uint64_t size)
{
    PyObject *text = NULL;
    if (PyUnicode_Check(object) && PyUnicode_IS_READY(object))
        text = PyUnicode_Substring(object, 0, MAX_TEXT_LENGTH);
    else if (PyFloat_CheckExact(object) || (PyLong_CheckExact(object) && size <= MAX_NUMBER_BYTES))
        text = PyObject_Repr(object);
    else if (PyType_Check(object))
        text = type_name((PyTypeObject *)object);
    else if (PyFunction_Check(object))
        text = Py_NewRef(((PyFunctionObject *)object)->func_qualname);
    else if (PyCode_Check(object))
        text = Py_NewRef(((PyCodeObject *)object)->co_qualname);
    else if (PyModule_Check(object))
        text = Py_XNewRef(string_entry(existing_dict(object), "__name__"));
    Py_XSETREF(text, utf8(text));
    return text;
}

static void add_value(void *context, const char *Py_UNUSED(name), PyObject *value)
{
    struct dump *dump = context;
    if (dump->value_count < dump->max_fields)
        dump->values[dump->value_count++] = HPROF_ID(value);
}

static int count(PyObject *Py_UNUSED(object), void *counter)
{
    ++*(uint64_t *)counter;
    return 0;
}

static int write_reference(PyObject *object, void *writer)
{
    hprof_write_elements(writer, &object, 1);
    return 0;
}

static int write_object(PyObject *object, void *context)
{
    struct dump *dump = context;
    struct hprof_object_spec spec = {
        .size = sizeof spec, .id = HPROF_ID(object), .own_size = size_of(dump, object)};
    /* No Python code runs from here on, so the object cannot change after it has been counted. */
    size_t type = live_set_find_type(dump->live, Py_TYPE(object));
    if (PyErr_Occurred() || type == dump->live->types.count) /* `__class__` was reassigned */
        return PyErr_Occurred() != NULL;
    PyObject *text = text_of(object, spec.own_size);
    dump->value_count = 0;
    visit_fields(Py_TYPE(object), object, add_value, dump);
    spec.values = dump->values;
    spec.value_count = dump->value_count;
    visit_items(object, count, &spec.items);
    spec.entries = PyDict_Check(object) ? (uint64_t)PyDict_GET_SIZE(object) : 0;
    visit_attributes(object, count, &spec.attributes);
    spec.attributes /= 2;
    spec.text = text ? (uint64_t)PyBytes_GET_SIZE(text) : 0;

    hprof_write_object(dump->writer, &dump->classes[type].handle, &spec);
    if (spec.items)
        visit_items(object, write_reference, dump->writer);
    visit_entries(object, write_reference, dump->writer);
    visit_attributes(object, write_reference, dump->writer);
    hprof_write_elements(dump->writer, text ? PyBytes_AS_STRING(text) : NULL, spec.text);
    Py_XDECREF(text);
    return PyErr_Occurred() || hprof_writer_status(dump->writer) || PyErr_CheckSignals();
}

static bool finish(struct hprof_writer *writer)
{
    if (PyErr_Occurred())
        return false;
    if (hprof_writer_finish(writer) == HPROF_OK)
        return true;
    const struct hprof_error *error = hprof_writer_error(writer);
    errno = error->system_error;
    return errno ? PyErr_SetFromErrno(PyExc_OSError)
                 : PyErr_Format(PyExc_RuntimeError, "%s", error->message);
}

bool write_dump(int fd, const struct live_set *live, PyObject *getsizeof)
{
    struct hprof_vm_layout layout = {.size = sizeof layout, .header = sizeof(PyObject)};
    struct hprof_writer_options options = {
        .size = sizeof options, .producer = "CPython " PY_VERSION, .layout = &layout};
    struct dump *dump = malloc(sizeof *dump);
    struct class *classes = calloc(live->types.count, sizeof *classes);
    struct hprof_writer_thread *threads = calloc(live->thread_count, sizeof *threads);
    bool written = false;
    if (!dump || !classes || !threads) {
        PyErr_NoMemory();
    } else {
        *dump = (struct dump){.live = live, .getsizeof = getsizeof, .classes = classes};
        dump->writer = hprof_writer_open_fd(fd, dump->buffer, sizeof dump->buffer, &options);
        if (declare_classes(dump) && write_threads(dump, threads)) {
            write_global_roots(dump);
            live_set_visit(live, write_object, dump);
        }
        written = finish(dump->writer);
        free(dump->values);
    }
    for (size_t i = 0; classes && i < live->types.count; i++)
        free(classes[i].fields);
    free(threads);
    free(classes);
    free(dump);
    return written;
}
