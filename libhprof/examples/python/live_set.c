/* Marks what the roots reach, as a collector would, in a bitmap of 1/64 of the heap size. */
#include "hprofdump.h"

#define GRANULE sizeof(void *)
#define PAGE_WORDS (1 << 15)
#define WORD_BITS 64
#define PAGE_SPAN (GRANULE * WORD_BITS * PAGE_WORDS)
#define MIN_LIST_CAPACITY 256

struct page {
    uintptr_t start;
    uint64_t *bits;
};

static void append(struct live_set *live, struct objects *list, PyObject *object)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + MIN_LIST_CAPACITY;
        PyObject **grown = realloc(list->at, capacity * sizeof(PyObject *));
        if (!grown) {
            live->out_of_memory = true;
            return;
        }
        *list = (struct objects){grown, list->count, capacity};
    }
    list->at[list->count++] = object;
}

static bool insert_page(struct live_set *live, size_t position, uintptr_t start)
{
    struct page *pages = realloc(live->pages, (live->page_count + 1) * sizeof *pages);
    uint64_t *bits = pages ? calloc(PAGE_WORDS, sizeof *bits) : NULL;
    live->pages = pages ? pages : live->pages;
    if (!bits)
        return false;
    memmove(pages + position + 1, pages + position,
            (live->page_count++ - position) * sizeof *pages);
    pages[position] = (struct page){start, bits};
    return true;
}

/* Returns the word that holds an object's bit, or NULL if out of memory. */
static uint64_t *word_of(struct live_set *live, uintptr_t address)
{
    uintptr_t start = address - address % PAGE_SPAN;
    if (!live->page_count || live->pages[live->last_page].start != start) {
        size_t low = 0;
        for (size_t high = live->page_count; low < high;) {
            size_t middle = (low + high) / 2;
            if (live->pages[middle].start < start)
                low = middle + 1;
            else
                high = middle;
        }
        if ((low == live->page_count || live->pages[low].start != start) &&
            !insert_page(live, low, start)) {
            live->out_of_memory = true;
            return NULL;
        }
        live->last_page = low;
    }
    return &live->pages[live->last_page].bits[(address - start) / GRANULE / WORD_BITS];
}

static uint64_t bit_of(const PyObject *object)
{
    return (uint64_t)1 << (uintptr_t)object / GRANULE % WORD_BITS;
}

static bool is_unmarked(struct live_set *live, const PyObject *object)
{
    const uint64_t *word = word_of(live, (uintptr_t)object);
    return word && !(*word & bit_of(object));
}

static int mark_object(PyObject *object, void *context)
{
    struct live_set *live = context;
    if (!object || !is_unmarked(live, object))
        return 0;
    *word_of(live, (uintptr_t)object) |= bit_of(Py_NewRef(object));
    if (PyType_Check(object))
        append(live, &live->types, object);
    /*
     * Most objects have one of these types. They refer to nothing, and `builtins` keeps their types
     * alive.
     */
    if (!PyUnicode_CheckExact(object) && !PyLong_CheckExact(object) &&
        !PyFloat_CheckExact(object) && !PyBytes_CheckExact(object))
        append(live, &live->pending, object);
    return 0;
}

static void mark_field(void *live, const char *Py_UNUSED(name), PyObject *value)
{
    mark_object(value, live);
}

static void mark_pending(struct live_set *live)
{
    while (live->pending.count && !live->out_of_memory) {
        PyObject *object = live->pending.at[--live->pending.count];
        mark_object((PyObject *)Py_TYPE(object), live);
        visit_fields(Py_TYPE(object), object, mark_field, live);
        visit_items(object, mark_object, live);
        visit_entries(object, mark_object, live);
        visit_attributes(object, mark_object, live);
    }
}

static int subtract_reference(PyObject *object, void *Py_UNUSED(context))
{
    Py_SET_REFCNT(object, Py_REFCNT(object) - 1);
    return 0;
}

static int restore_reference(PyObject *object, void *Py_UNUSED(context))
{
    Py_INCREF(object);
    return 0;
}

static void traverse_all(const struct objects *list, visitproc visit)
{
    for (size_t i = 0; i < list->count; i++)
        Py_TYPE(list->at[i])->tp_traverse(list->at[i], visit, NULL);
}

/*
 * An object that the collector tracks and no root reaches is garbage, unless C code holds it. The
 * collector's own test tells the two apart: subtract the references that these objects have to one
 * another, and see which still have a reference count.
 */
static void find_held_by_c(struct live_set *live, PyObject *tracked)
{
    struct objects unmarked = {0};
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(tracked); i++)
        if (is_unmarked(live, PyList_GET_ITEM(tracked, i)))
            append(live, &unmarked, PyList_GET_ITEM(tracked, i));
    traverse_all(&unmarked, subtract_reference);
    for (size_t i = 0; i < unmarked.count; i++)
        if (Py_REFCNT(unmarked.at[i]) > 1) /* one reference comes from `tracked` */
            append(live, &live->held_by_c, unmarked.at[i]);
    traverse_all(&unmarked, restore_reference);
    free(unmarked.at);
}

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t) * (void *const *)a, second = (uintptr_t) * (void *const *)b;
    return (first > second) - (first < second);
}

bool live_set_collect(struct live_set *live, PyObject *tracked)
{
    *live = (struct live_set){.threads = PyInterpreterState_ThreadHead(PyInterpreterState_Get())};
    mark_object(PyImport_GetModuleDict(), live);
    for (PyThreadState *thread = live->threads; thread; thread = thread->next) {
        live->thread_count++;
        mark_object(thread->dict, live);
        mark_object(thread->context, live);
        for (struct _PyInterpreterFrame *frame = NULL; (frame = next_frame(thread, frame));)
            visit_frame(frame, mark_object, live);
    }
    mark_pending(live);
    find_held_by_c(live, tracked);
    for (size_t i = 0; i < live->held_by_c.count; i++)
        mark_object(live->held_by_c.at[i], live);
    mark_pending(live);
    if (live->out_of_memory)
        return PyErr_NoMemory();
    qsort(live->types.at, live->types.count, sizeof(PyObject *), compare_addresses);
    return true;
}

int live_set_visit(const struct live_set *live, visitproc visit, void *context)
{
    for (size_t i = 0; i < live->page_count * PAGE_WORDS; i++) {
        const struct page *page = &live->pages[i / PAGE_WORDS];
        for (uint64_t bits = page->bits[i % PAGE_WORDS]; bits; bits &= bits - 1) {
            uintptr_t address =
                page->start + (i % PAGE_WORDS * WORD_BITS + __builtin_ctzll(bits)) * GRANULE;
            int result =
                visit((PyObject *)address, context); /* NOLINT(performance-no-int-to-ptr) */
            if (result)
                return result;
        }
    }
    return 0;
}

size_t live_set_find_type(const struct live_set *live, const PyTypeObject *type)
{
    PyObject **found =
        bsearch(&type, live->types.at, live->types.count, sizeof(PyObject *), compare_addresses);
    return found ? (size_t)(found - live->types.at) : live->types.count;
}

static int release_reference(PyObject *object, void *Py_UNUSED(context))
{
    Py_DECREF(object);
    return 0;
}

void live_set_release(struct live_set *live)
{
    live_set_visit(live, release_reference, NULL);
    for (size_t i = 0; i < live->page_count; i++)
        free(live->pages[i].bits);
    free(live->pages);
    free(live->pending.at);
    free(live->types.at);
    free(live->held_by_c.at);
}
