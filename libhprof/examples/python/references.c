#include "hprofdump.h"

#include <structmember.h>

static bool is_reference(const PyTypeObject *type, const PyMemberDef *member)
{
    return (member->type == T_OBJECT || member->type == T_OBJECT_EX) &&
           member->offset != type->tp_dictoffset && member->offset != type->tp_weaklistoffset;
}

void visit_fields(PyTypeObject *type, PyObject *object, field_fn *visit, void *context)
{
    if (type->tp_flags & Py_TPFLAGS_HEAPTYPE)
        visit(context, "__class__", (PyObject *)type);
    if (type->tp_dictoffset || type->tp_flags & Py_TPFLAGS_MANAGED_DICT)
        visit(context, "__dict__", object ? existing_dict(object) : NULL);
    for (const PyTypeObject *base = type; base; base = base->tp_base)
        for (const PyMemberDef *member = base->tp_members; member && member->name; member++)
            if (is_reference(type, member))
                visit(context, member->name,
                      object ? *(PyObject **)((char *)object + member->offset) : NULL);
}

/* Passes on those of an object's references that are neither a field nor an attribute. */
struct sieve {
    PyObject *owner, *candidate;
    visitproc visit;
    void *context;
};

static int strike_out(PyObject *named, void *context)
{
    struct sieve *sieve = context;
    if (named == sieve->candidate)
        sieve->candidate = NULL;
    return 0;
}

static void strike_out_field(void *context, const char *Py_UNUSED(name), PyObject *value)
{
    strike_out(value, context);
}

static int sift(PyObject *reference, void *context)
{
    struct sieve *sieve = context;
    sieve->candidate = reference;
    visit_attributes(sieve->owner, strike_out, sieve);
    if (sieve->candidate)
        visit_fields(Py_TYPE(sieve->owner), sieve->owner, strike_out_field, sieve);
    return sieve->candidate ? sieve->visit(reference, sieve->context) : 0;
}

void visit_items(PyObject *object, visitproc visit, void *context)
{
    struct sieve sieve = {.owner = object, .visit = visit, .context = context};
    if (PyList_Check(object) || PyTuple_Check(object))
        for (Py_ssize_t i = 0; i < Py_SIZE(object); i++)
            visit(PySequence_Fast_ITEMS(object)[i], context);
    else if (PyObject_IS_GC(object) && !PyDict_Check(object))
        Py_TYPE(object)->tp_traverse(object, sift, &sieve);
    visit_hidden(object, sift, &sieve);
}

void visit_entries(PyObject *object, visitproc visit, void *context)
{
    PyObject *key, *value;
    for (Py_ssize_t at = 0; PyDict_Check(object) && PyDict_Next(object, &at, &key, &value);) {
        visit(key, context);
        visit(value, context);
    }
}
