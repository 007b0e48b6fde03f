/* The module, and the file that it writes. */
#include "hprofdump.h"

#include <fcntl.h>
#include <sys/stat.h>

static bool dump_to(PyObject *module, int fd)
{
    PyObject *getsizeof = PyObject_GetAttrString(module, "_getsizeof");
    if (!getsizeof)
        return false;
    int was_collecting = PyGC_Disable(); /* a collection would change the heap */
    PyObject *tracked = PyObject_CallMethod(module, "_get_objects", NULL);
    bool written = false;
    if (tracked) {
        struct live_set live;
        bool taken = live_set_collect(&live, tracked);
        Py_DECREF(tracked);
        written = taken && write_dump(fd, &live, getsizeof);
        live_set_release(&live);
    }
    if (was_collecting)
        PyGC_Enable();
    Py_DECREF(getsizeof);
    return written;
}

static bool raise_os_error(const char *path)
{
    return PyErr_SetFromErrnoWithFilename(PyExc_OSError, path);
}

static bool dump_and_close(PyObject *module, int fd, const char *path)
{
    if (fd < 0)
        return raise_os_error(path);
    bool written = dump_to(module, fd);
    bool closed = !close(fd);
    if (written && !closed)
        return raise_os_error(path);
    return written;
}

/* A link fails if a file has appeared meanwhile. Some file systems have only renames. */
static bool publish(const char *partial, const char *path, bool replace)
{
    if (!replace && !link(partial, path))
        return !unlink(partial);
    return (replace || errno != EEXIST) && !rename(partial, path);
}

static bool dump_as(PyObject *module, const char *path, bool replace)
{
    struct stat found;
    bool exists = !stat(path, &found);
    if (exists && (!S_ISREG(found.st_mode) || !found.st_size)) /* there are no contents to lose */
        return dump_and_close(module, open(path, O_WRONLY | O_CLOEXEC), path);
    if (exists && !replace) {
        errno = EEXIST;
        return raise_os_error(path);
    }
    char *partial;
    if (asprintf(&partial, "%s.XXXXXX", path) < 0)
        return PyErr_NoMemory();
    int fd = mkostemp(partial, O_CLOEXEC);
    bool written = dump_and_close(module, fd, path);
    if (written && !publish(partial, path, replace))
        written = raise_os_error(path);
    if (!written && fd >= 0)
        unlink(partial);
    free(partial);
    return written;
}

static PyObject *dump(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static const char *const names[] = {"path", "replace", NULL};
    PyObject *path;
    int replace = false;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|$p:dump", (char **)names,
                                     PyUnicode_FSConverter, &path, &replace))
        return NULL;
    bool written = dump_as(module, PyBytes_AS_STRING(path), replace);
    Py_DECREF(path);
    return written ? Py_NewRef(Py_None) : NULL;
}

/* Imports when the module is loaded, so that dumping does not change the heap by importing. */
static bool import_as(PyObject *module, const char *from, const char *name, const char *as)
{
    PyObject *source = PyImport_ImportModule(from);
    PyObject *value = source ? PyObject_GetAttrString(source, name) : NULL;
    bool added = !PyModule_AddObjectRef(module, as, value);
    Py_XDECREF(value);
    Py_XDECREF(source);
    return added;
}

static PyMethodDef functions[] = {
    {"dump", (PyCFunction)(void (*)(void))dump, METH_VARARGS | METH_KEYWORDS,
     "dump($module, path, *, replace=False)\n--\n\n"
     "Write every live object to an HPROF file, for hprof-stat(1).\n\n"
     "Raise FileExistsError where path is a file with contents, unless replace is true."},
    {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hprofdump",
                                 .m_doc = "Heap dumps of this interpreter.",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit_hprofdump(void);
PyMODINIT_FUNC PyInit_hprofdump(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (!module)
        return NULL;
    if (!import_as(module, "sys", "getsizeof", "_getsizeof") ||
        !import_as(module, "gc", "get_objects", "_get_objects"))
        Py_CLEAR(module);
    return module;
}
