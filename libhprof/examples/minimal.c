#include <hprof/writer.h>

struct node {
    struct node *next;
    int value;
};

int main(void)
{
    static char buffer[65536]; /* all the memory that the writer uses */
    static const struct hprof_field_spec fields[] = {
        HPROF_FIELD(struct node, next, HPROF_TYPE_OBJECT),
        HPROF_FIELD(struct node, value, HPROF_TYPE_INT)};
    struct hprof_class_spec spec = {.size = sizeof spec, .name = "Node", HPROF_FIELDS(fields)};
    spec.instance_size = sizeof(struct node);
    struct node tail = {NULL, 2}, head = {&tail, 1};
    struct hprof_writer_class node;

    struct hprof_writer *writer = hprof_writer_open_fd(1, buffer, sizeof buffer, NULL);
    hprof_write_class(writer, &node, &spec);
    hprof_write_root(writer, HPROF_ROOT_JNI_GLOBAL, HPROF_ID(&head), NULL, 0);
    for (struct node *each = &head; each; each = each->next)
        hprof_write_instance(writer, &node, HPROF_ID(each), each);
    return hprof_writer_finish(writer) != HPROF_OK;
}
