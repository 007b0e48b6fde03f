#include "hprofdump.h"

#if PY_VERSION_HEX < 0x030b0000 || PY_VERSION_HEX >= 0x030e0000 || defined Py_GIL_DISABLED
#error "hprofdump knows the internals of CPython 3.11 to 3.13, with the GIL"
#endif

#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_object.h>

#if PY_MINOR_VERSION == 11
#define MANAGED_DICT(object) (*_PyObject_ManagedDictPointer(object))
#define INLINE_VALUES(object) (*_PyObject_ValuesPointer(object))
#define INNERMOST_FRAME(thread) ((thread)->cframe->current_frame)
#define FUNCTION f_func
#define CODE f_code
#elif PY_MINOR_VERSION == 12
#define UNION(object) (*_PyObject_DictOrValuesPointer(object))
#define MANAGED_DICT(object) (_PyDictOrValues_IsValues(UNION(object)) ? NULL : UNION(object).dict)
#define INLINE_VALUES(object) \
    (_PyDictOrValues_IsValues(UNION(object)) ? _PyDictOrValues_GetValues(UNION(object)) : NULL)
#define INNERMOST_FRAME(thread) ((thread)->cframe->current_frame)
#define FUNCTION f_funcobj
#define CODE f_code
#else
#define MANAGED_DICT(object) ((PyObject *)_PyObject_GetManagedDict(object))
#define INLINE_VALUES(object)                                                                      \
    (Py_TYPE(object)->tp_flags & Py_TPFLAGS_INLINE_VALUES && _PyObject_InlineValues(object)->valid \
         ? _PyObject_InlineValues(object)                                                          \
         : NULL)
#define INNERMOST_FRAME(thread) ((thread)->current_frame)
#define FUNCTION f_funcobj
#define CODE f_executable
#endif

size_t preheader_size(PyTypeObject *type)
{
    return _PyType_PreHeaderSize(type);
}

PyObject *existing_dict(PyObject *object)
{
    if (Py_TYPE(object)->tp_flags & Py_TPFLAGS_MANAGED_DICT)
        return MANAGED_DICT(object);
    PyObject **slot = _PyObject_GetDictPtr(object);
    return slot ? *slot : NULL;
}

void visit_attributes(PyObject *object, visitproc visit, void *context)
{
    if (!(Py_TYPE(object)->tp_flags & Py_TPFLAGS_MANAGED_DICT) || MANAGED_DICT(object))
        return;
    PyDictValues *values = INLINE_VALUES(object);
    PyDictKeysObject *keys = values ? ((PyHeapTypeObject *)Py_TYPE(object))->ht_cached_keys : NULL;
    for (Py_ssize_t i = 0; keys && i < keys->dk_nentries; i++) {
        if (values->values[i]) {
            visit(DK_UNICODE_ENTRIES(keys)[i].me_key, context);
            visit(values->values[i], context);
        }
    }
}

static void visit_present(void *const *objects, size_t count, visitproc visit, void *context)
{
    for (size_t i = 0; i < count; i++)
        if (objects[i])
            visit(objects[i], context);
}

#define VISIT_PRESENT(...)                                                                   \
    visit_present((void *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *), \
                  visit, context)

void visit_hidden(PyObject *object, visitproc visit, void *context)
{
    const PyCodeObject *code = (PyCodeObject *)object;
    const PyHeapTypeObject *type = (PyHeapTypeObject *)object;
    if (PyCode_Check(object))
        VISIT_PRESENT(code->co_localsplusnames, code->co_localspluskinds);
    if (!PyType_Check(object))
        return;
    /* From 3.12, a built-in type keeps an index where others keep their subclasses. */
    if ((uintptr_t)type->ht_type.tp_subclasses > UINT16_MAX)
        VISIT_PRESENT(type->ht_type.tp_subclasses);
    if (!(type->ht_type.tp_flags & Py_TPFLAGS_HEAPTYPE)) {
        VISIT_PRESENT(type->ht_type.tp_bases, type->ht_type.tp_mro);
        return;
    }
    VISIT_PRESENT(type->ht_name, type->ht_qualname, type->ht_slots);
    for (Py_ssize_t i = 0; type->ht_cached_keys && i < type->ht_cached_keys->dk_nentries; i++)
        VISIT_PRESENT(DK_UNICODE_ENTRIES(type->ht_cached_keys)[i].me_key);
}

_PyInterpreterFrame *next_frame(PyThreadState *thread, _PyInterpreterFrame *frame)
{
    frame = frame ? frame->previous : INNERMOST_FRAME(thread);
    while (frame && _PyFrame_IsIncomplete(frame))
        frame = frame->previous;
    return frame;
}

PyCodeObject *frame_code(_PyInterpreterFrame *frame)
{
    return (PyCodeObject *)frame->CODE;
}

int frame_line(_PyInterpreterFrame *frame)
{
    return PyCode_Addr2Line(frame_code(frame),
                            _PyInterpreterFrame_LASTI(frame) * (int)sizeof(_Py_CODEUNIT));
}

void visit_frame(_PyInterpreterFrame *frame, visitproc visit, void *context)
{
    /* A module's variables are its own, not those of the frame that runs its body. */
    VISIT_PRESENT(frame->FUNCTION, frame->CODE, frame->frame_obj,
                  frame->f_locals == frame->f_globals ? NULL : frame->f_locals);
    /* While a frame is in a call to C, the depth of its operand stack is not in memory. */
    int count = Py_MAX(frame->stacktop, frame_code(frame)->co_nlocalsplus);
    visit_present((void *const *)frame->localsplus, (size_t)count, visit, context);
}
