#include "hprof-stat/browse/fields.h"

void follow_static_fields(struct answer *answer, struct hprof_heap *heap)
{
    struct buffer name = {0};
    for (size_t i = 0; i < answer_count(answer); i++) {
        struct target *target = &answer_item(answer, i)->target;
        if (!target->reference)
            continue;
        name.length = 0;
        buffer_add(&name, target->reference, target->reference_length);
        struct hprof_datum value;
        struct hprof_error error = {0};
        if (hprof_heap_resolve(heap, buffer_text(&name), &value, &error) == HPROF_OK &&
            value.type == HPROF_TYPE_OBJECT && value.as.object.id)
            target->id = value.as.object.id;
    }
    buffer_free(&name);
}

/* Returns the class whose field of this name leads from one object to the other, or NULL. */
static const struct hprof_class *declarer_of(struct hprof_heap *heap, uint64_t from,
                                             const char *name, uint64_t to)
{
    struct hprof_handle source;
    if (!from || !to || !name || *name == '[' || hprof_heap_find_object(heap, from, &source, NULL))
        return NULL;
    const struct hprof_class *as_class = hprof_object_as_class(source), *declarer = NULL;
    struct hprof_iterator *fields = as_class ? hprof_class_iterate_statics(as_class, NULL)
                                             : hprof_object_iterate_fields(source, NULL);
    for (const struct hprof_item *each; !declarer && (each = hprof_iterator_next(fields));)
        if (each->object.id == to && !strcmp(each->field->name, name))
            declarer = each->field->declared_by;
    hprof_iterator_close(fields);
    return declarer;
}

static const char *text_in_column(const struct item *row, const char *column)
{
    const struct table *table = &row->table->table;
    for (size_t i = 0; i < table->column_count; i++)
        if (row->cells[i].kind == CELL_TEXT && !strcmp(table->columns[i].name, column))
            return row->cells[i].text;
    return NULL;
}

/* A row always follows another item, which is at least the start of its table. */
static void spell_field(const struct item *row, struct hprof_heap *heap, uint64_t subject,
                        struct buffer *spelling)
{
    const struct table *table = &row->table->table;
    const char *name = text_in_column(row, table_is_named(table, "fields") ? "field" : "via");
    const struct hprof_class *declarer = NULL;
    if (table_is_named(table, "fields"))
        declarer = declarer_of(heap, subject, name, row->target.id);
    else if (table_is_named(table, "referrers"))
        declarer = declarer_of(heap, row->target.id, name, subject);
    else if (table_is_named(table, "path"))
        declarer = declarer_of(heap, row[-1].target.id, name, row->target.id);
    if (declarer)
        buffer_printf(spelling, "%s.%s", declarer->name, name);
}

void name_fields(struct answer *answer, struct hprof_heap *heap, uint64_t subject)
{
    struct buffer spelling = {0};
    for (size_t i = 0; i < answer_count(answer); i++) {
        struct item *item = answer_item(answer, i);
        if (!item->cells || item->target.reference)
            continue;
        spelling.length = 0;
        spell_field(item, heap, subject, &spelling);
        if (!spelling.length)
            continue;
        item->target.reference = answer_keep_text(answer, buffer_text(&spelling));
        item->target.reference_length = spelling.length;
    }
    buffer_free(&spelling);
}
