#include "hprof-stat/sql/classes.h"

#include <stdlib.h>
#include <string.h>

#define MIN_CAPACITY 16
#define CLASS_POINTER_SIZE sizeof(const struct hprof_class *)

void *sql_grow(void *items, size_t *capacity, size_t count, size_t item_size)
{
    if (count < *capacity)
        return items;
    size_t larger = count < MIN_CAPACITY ? MIN_CAPACITY : 2 * count;
    items = sqlite3_realloc64(items, (sqlite3_uint64)larger * item_size);
    if (items)
        *capacity = larger;
    return items;
}

int sql_classes_add(struct sql_classes *classes, const struct hprof_class *cls)
{
    const struct hprof_class **items =
        sql_grow(classes->items, &classes->capacity, classes->count, CLASS_POINTER_SIZE);
    if (!items)
        return SQLITE_NOMEM;
    classes->items = items;
    items[classes->count++] = cls;
    return SQLITE_OK;
}

void sql_classes_free(struct sql_classes *classes)
{
    sqlite3_free(classes->items);
    *classes = (struct sql_classes){0};
}

static int list_all(struct sql_dump *dump, struct sql_classes *out)
{
    struct hprof_iterator *iterator = hprof_heap_iterate_classes(dump->heap, NULL, &dump->error);
    int code = !iterator && dump->error.status == HPROF_ERROR_MEMORY ? SQLITE_NOMEM : SQLITE_OK;
    for (const struct hprof_item *item; !code && (item = hprof_iterator_next(iterator));)
        code = sql_classes_add(out, item->cls);
    hprof_iterator_close(iterator);
    if (code)
        sql_classes_free(out);
    return code;
}

int sql_list_classes(struct sql_dump *dump)
{
    return dump->classes.count ? SQLITE_OK : list_all(dump, &dump->classes);
}

const char *sql_simple_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static int compare_addresses(const void *a, const void *b)
{
    const struct hprof_class *const *left = a, *const *right = b;
    return ((uintptr_t)*left > (uintptr_t)*right) - ((uintptr_t)*left < (uintptr_t)*right);
}

static int compare_names(const void *a, const void *b)
{
    const struct hprof_class *const *left = a, *const *right = b;
    int order = strcmp((*left)->name, (*right)->name);
    return order ? order : compare_addresses(a, b);
}

int sql_classes_named(struct sql_dump *dump, const char *name, struct sql_classes *out)
{
    struct sql_classes *sorted = &dump->classes_by_name;
    if (!sorted->count) {
        int code = list_all(dump, sorted);
        if (code || !sorted->count)
            return code;
        qsort(sorted->items, sorted->count, CLASS_POINTER_SIZE, compare_names);
    }
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(sorted->items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < sorted->count && !strcmp(sorted->items[low]->name, name); low++)
        if (sql_classes_add(out, sorted->items[low]))
            return SQLITE_NOMEM;
    return SQLITE_OK;
}

/* How well a table's name fits a class. A later member is a better fit. */
enum fit {
    NO_FIT,
    INNER_NAME, /* Line for com.shop.Order$Line */
    SIMPLE_NAME_IN_ANY_CASE,
    FULL_NAME_IN_ANY_CASE,
    SIMPLE_NAME,
    FULL_NAME,
};

static enum fit fit_of(const char *typed, size_t typed_length, const char *name)
{
    size_t length = strlen(name);
    if (length < typed_length)
        return NO_FIT;
    const char *suffix = name + length - typed_length;
    if (sqlite3_stricmp(suffix, typed) != 0)
        return NO_FIT;
    bool is_exact = !strcmp(suffix, typed);
    if (suffix == name)
        return is_exact ? FULL_NAME : FULL_NAME_IN_ANY_CASE;
    if (suffix[-1] == '.')
        return is_exact ? SIMPLE_NAME : SIMPLE_NAME_IN_ANY_CASE;
    return suffix[-1] == '$' ? INNER_NAME : NO_FIT;
}

int sql_classes_of_table(struct sql_dump *dump, const char *name, struct sql_classes *out)
{
    int code = sql_list_classes(dump);
    enum fit best = INNER_NAME;
    size_t length = strlen(name), before = out->count;
    for (size_t i = 0; !code && i < dump->classes.count; i++) {
        enum fit fit = fit_of(name, length, dump->classes.items[i]->name);
        if (fit < best)
            continue;
        if (fit > best)
            out->count = before;
        best = fit;
        code = sql_classes_add(out, dump->classes.items[i]);
    }
    return code;
}

static bool extends_any(const struct hprof_class *cls, const struct sql_classes *sorted)
{
    for (; cls; cls = cls->super)
        if (bsearch(&cls, sorted->items, sorted->count, CLASS_POINTER_SIZE, compare_addresses))
            return true;
    return false;
}

int sql_subclasses(struct sql_dump *dump, struct sql_classes *ancestors, struct sql_classes *out)
{
    if (!ancestors->count)
        return SQLITE_OK;
    qsort(ancestors->items, ancestors->count, CLASS_POINTER_SIZE, compare_addresses);
    int code = sql_list_classes(dump);
    for (size_t i = 0; !code && i < dump->classes.count; i++) {
        const struct hprof_class *cls = dump->classes.items[i];
        if (cls->count && extends_any(cls, ancestors))
            code = sql_classes_add(out, cls);
    }
    return code;
}
