/* Marks what the roots reach, as a collector would, in a bitmap of 1/64 of the heap's size. */
#include "hprofdump.h"

#define GRAIN sizeof(void *)
#define PAGE_WORDS (1 << 15)
#define PAGE_SPAN (GRAIN * 64 * PAGE_WORDS)

struct page {
    uintptr_t start;
    uint64_t *bits;
};

static void append(struct census *census, struct objects *list, PyObject *object)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 256;
        PyObject **grown = realloc(list->at, capacity * sizeof(PyObject *));
        if (!grown) {
            census->out_of_memory = true;
            return;
        }
        *list = (struct objects){grown, list->count, capacity};
    }
    list->at[list->count++] = object;
}

static bool insert_page(struct census *census, size_t position, uintptr_t start)
{
    struct page *pages = realloc(census->pages, (census->page_count + 1) * sizeof *pages);
    uint64_t *bits = pages ? calloc(PAGE_WORDS, sizeof *bits) : NULL;
    census->pages = pages ? pages : census->pages;
    if (!bits)
        return false;
    memmove(pages + position + 1, pages + position,
            (census->page_count++ - position) * sizeof *pages);
    pages[position] = (struct page){start, bits};
    return true;
}

/* The word that holds an object's bit, or NULL when out of memory. */
static uint64_t *word_of(struct census *census, uintptr_t address)
{
    uintptr_t start = address - address % PAGE_SPAN;
    if (!census->page_count || census->pages[census->last_page].start != start) {
        size_t low = 0;
        for (size_t high = census->page_count; low < high;) {
            size_t middle = (low + high) / 2;
            if (census->pages[middle].start < start)
                low = middle + 1;
            else
                high = middle;
        }
        if ((low == census->page_count || census->pages[low].start != start) &&
            !insert_page(census, low, start)) {
            census->out_of_memory = true;
            return NULL;
        }
        census->last_page = low;
    }
    return &census->pages[census->last_page].bits[(address - start) / GRAIN / 64];
}

static uint64_t bit_of(const PyObject *object)
{
    return (uint64_t)1 << (uintptr_t)object / GRAIN % 64;
}

static bool is_unmarked(struct census *census, const PyObject *object)
{
    const uint64_t *word = word_of(census, (uintptr_t)object);
    return word && !(*word & bit_of(object));
}

static int reach(PyObject *object, void *context)
{
    struct census *census = context;
    if (!object || !is_unmarked(census, object))
        return 0;
    *word_of(census, (uintptr_t)object) |= bit_of(Py_NewRef(object));
    if (PyType_Check(object))
        append(census, &census->types, object);
    /* Most objects are of these kinds, which refer to nothing and whose types `builtins` holds. */
    if (!PyUnicode_CheckExact(object) && !PyLong_CheckExact(object) &&
        !PyFloat_CheckExact(object) && !PyBytes_CheckExact(object))
        append(census, &census->pending, object);
    return 0;
}

static void reach_field(void *census, const char *Py_UNUSED(name), PyObject *value)
{
    reach(value, census);
}

static void reach_the_rest(struct census *census)
{
    while (census->pending.count && !census->out_of_memory) {
        PyObject *object = census->pending.at[--census->pending.count];
        reach((PyObject *)Py_TYPE(object), census);
        visit_fields(Py_TYPE(object), object, reach_field, census);
        visit_items(object, reach, census);
        visit_entries(object, reach, census);
        visit_attributes(object, reach, census);
    }
}

static int discount(PyObject *object, void *Py_UNUSED(context))
{
    Py_SET_REFCNT(object, Py_REFCNT(object) - 1);
    return 0;
}

static int recount(PyObject *object, void *Py_UNUSED(context))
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
 * What the collector tracks and no root reaches is garbage, unless C code holds it. The collector's
 * own test tells them apart: take away the references among these objects, and see who has any
 * left.
 */
static void find_held_by_c(struct census *census, PyObject *tracked)
{
    struct objects unmarked = {0};
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(tracked); i++)
        if (is_unmarked(census, PyList_GET_ITEM(tracked, i)))
            append(census, &unmarked, PyList_GET_ITEM(tracked, i));
    traverse_all(&unmarked, discount);
    for (size_t i = 0; i < unmarked.count; i++)
        if (Py_REFCNT(unmarked.at[i]) > 1) /* one is that of `tracked` */
            append(census, &census->held_by_c, unmarked.at[i]);
    traverse_all(&unmarked, recount);
    free(unmarked.at);
}

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t) * (void *const *)a, second = (uintptr_t) * (void *const *)b;
    return (first > second) - (first < second);
}

bool census_take(struct census *census, PyObject *tracked)
{
    *census = (struct census){.threads = PyInterpreterState_ThreadHead(PyInterpreterState_Get())};
    reach(PyImport_GetModuleDict(), census);
    for (PyThreadState *thread = census->threads; thread; thread = thread->next) {
        census->thread_count++;
        reach(thread->dict, census);
        reach(thread->context, census);
        for (struct _PyInterpreterFrame *frame = NULL; (frame = next_frame(thread, frame));)
            visit_frame(frame, reach, census);
    }
    reach_the_rest(census);
    find_held_by_c(census, tracked);
    for (size_t i = 0; i < census->held_by_c.count; i++)
        reach(census->held_by_c.at[i], census);
    reach_the_rest(census);
    if (census->out_of_memory)
        return PyErr_NoMemory();
    qsort(census->types.at, census->types.count, sizeof(PyObject *), compare_addresses);
    return true;
}

int census_visit(const struct census *census, visitproc visit, void *context)
{
    for (size_t i = 0; i < census->page_count * PAGE_WORDS; i++) {
        const struct page *page = &census->pages[i / PAGE_WORDS];
        for (uint64_t bits = page->bits[i % PAGE_WORDS]; bits; bits &= bits - 1) {
            uintptr_t address = page->start + (i % PAGE_WORDS * 64 + __builtin_ctzll(bits)) * GRAIN;
            int result =
                visit((PyObject *)address, context); /* NOLINT(performance-no-int-to-ptr) */
            if (result)
                return result;
        }
    }
    return 0;
}

size_t census_find_type(const struct census *census, const PyTypeObject *type)
{
    PyObject **found = bsearch(&type, census->types.at, census->types.count, sizeof(PyObject *),
                               compare_addresses);
    return found ? (size_t)(found - census->types.at) : census->types.count;
}

static int let_go(PyObject *object, void *Py_UNUSED(context))
{
    Py_DECREF(object);
    return 0;
}

void census_release(struct census *census)
{
    census_visit(census, let_go, NULL);
    for (size_t i = 0; i < census->page_count; i++)
        free(census->pages[i].bits);
    free(census->pages);
    free(census->pending.at);
    free(census->types.at);
    free(census->held_by_c.at);
}
