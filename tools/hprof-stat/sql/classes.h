/* Lists of classes, and the rules by which a name selects some. */
#ifndef TOOLS_HPROF_STAT_SQL_CLASSES_H
#define TOOLS_HPROF_STAT_SQL_CLASSES_H

#include "hprof-stat/sql/sql.h"

/* Returns an array with room for more than `count` items, or NULL with the old one unchanged. */
void *sql_grow(void *items, size_t *capacity, size_t count, size_t item_size);

int sql_classes_add(struct sql_classes *classes, const struct hprof_class *cls);
void sql_classes_free(struct sql_classes *classes);
/* Fills dump->classes unless it is filled already. */
int sql_list_classes(struct sql_dump *dump);

/* Returns the name without its package. */
const char *sql_simple_name(const char *name);

/* Each of these adds to `out`. This one adds the classes of exactly this name. */
int sql_classes_named(struct sql_dump *dump, const char *name, struct sql_classes *out);
/* Adds the classes that a table's name fits best. They may be none, or differ in their names. */
int sql_classes_of_table(struct sql_dump *dump, const char *name, struct sql_classes *out);
/* Adds the classes that have instances and extend one of `ancestors`, which it reorders. */
int sql_subclasses(struct sql_dump *dump, struct sql_classes *ancestors, struct sql_classes *out);

#endif
