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
struct filter {
    PyObject *owner, *candidate;
    visitproc visit;
    void *context;
};

static int reject_if_named(PyObject *named, void *context)
{
    struct filter *filter = context;
    if (named == filter->candidate)
        filter->candidate = NULL;
    return 0;
}

static void reject_if_field(void *context, const char *Py_UNUSED(name), PyObject *value)
{
    reject_if_named(value, context);
}

static int visit_if_unnamed(PyObject *reference, void *context)
{
    struct filter *filter = context;
    filter->candidate = reference;
    visit_attributes(filter->owner, reject_if_named, filter);
    if (filter->candidate)
        visit_fields(Py_TYPE(filter->owner), filter->owner, reject_if_field, filter);
    return filter->candidate ? filter->visit(reference, filter->context) : 0;
}

void visit_items(PyObject *object, visitproc visit, void *context)
{
    struct filter filter = {.owner = object, .visit = visit, .context = context};
    if (PyList_Check(object) || PyTuple_Check(object))
        for (Py_ssize_t i = 0; i < Py_SIZE(object); i++)
            visit(PySequence_Fast_ITEMS(object)[i], context);
    else if (PyObject_IS_GC(object) && !PyDict_Check(object))
        Py_TYPE(object)->tp_traverse(object, visit_if_unnamed, &filter);
    visit_hidden(object, visit_if_unnamed, &filter);
}

void visit_entries(PyObject *object, visitproc visit, void *context)
{
    PyObject *key, *value;
    for (Py_ssize_t at = 0; PyDict_Check(object) && PyDict_Next(object, &at, &key, &value);) {
        visit(key, context);
        visit(value, context);
    }
}
