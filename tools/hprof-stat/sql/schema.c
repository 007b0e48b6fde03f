#include "hprof-stat/sql/schema.h"

#include "hprof-stat/sql/class_tables.h"
#include "hprof-stat/sql/classes.h"
#include "hprof-stat/sql/object_tables.h"
#include "hprof-stat/sql/reference_tables.h"
#include "hprof-stat/sql/root_tables.h"

const struct sql_table_type *const sql_fixed_tables[] = {
    &sql_objects_table,  &sql_classes_table, &sql_strings_table,   &sql_roots_table,
    &sql_threads_table,  &sql_frames_table,  &sql_entries_table,   &sql_instances_table,
    &sql_refs_out_table, &sql_refs_in_table, &sql_dominated_table, NULL,
};

int sql_register_fixed_tables(struct sql_dump *dump)
{
    int code = SQLITE_OK;
    for (const struct sql_table_type *const *type = sql_fixed_tables; !code && *type; type++)
        code = sql_register_table(dump, (*type)->name, *type);
    return code;
}

int sql_register_class_name(struct sql_dump *dump, const char *name)
{
    for (const struct sql_table_type *const *type = sql_fixed_tables; *type; type++)
        if (!sqlite3_stricmp((*type)->name, name))
            return SQLITE_OK;
    for (const struct sql_table *table = dump->tables; table; table = table->next)
        if (!sqlite3_stricmp(table->name, name))
            return SQLITE_OK;
    return sql_register_table(dump, name, &sql_class_table);
}

int sql_register_class(struct sql_dump *dump, const char *name)
{
    struct sql_classes classes = {0};
    int code = sql_classes_of_table(dump, name, &classes);
    if (!code)
        code = classes.count ? sql_register_class_name(dump, name) : SQLITE_NOTFOUND;
    sql_classes_free(&classes);
    return code;
}

void sql_dump_free(struct sql_dump *dump)
{
    sql_classes_free(&dump->classes);
    sql_classes_free(&dump->classes_by_name);
    sql_free_modules(dump);
}
