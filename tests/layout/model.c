/*
 * Lays out classes for offsets_test.py.
 *
 * usage: model HEADER REFERENCE ALIGNMENT PADDING RULES
 * Each line of input is a class: the line of its superclass (0 for none), whether it is contended,
 * the number of fields, then each field's type and group. Each line of output is its size, then its
 * offsets.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "layout/layout.h"

#define MOST 4096

static struct hp_layout_field fields[MOST];
static uint32_t offsets[MOST];
static struct hp_layout_state states[MOST];

static struct hp_layout_field field(void *context, uint32_t index)
{
    (void)context;
    return fields[index];
}

static void place(void *context, uint32_t index, uint32_t offset)
{
    (void)context;
    offsets[index] = offset;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return EXIT_FAILURE;
    struct hprof_vm_layout vm = {
        sizeof vm, atoi(argv[1]), atoi(argv[2]), atoi(argv[3]), atoi(argv[4]), atoi(argv[5]), {0}};
    hp_layout_begin(&vm, &states[0]);
    unsigned super, contended, count;
    for (unsigned line = 1; scanf("%u %u %u", &super, &contended, &count) == 3; line++) {
        if (line >= MOST || super >= line || count > MOST)
            return EXIT_FAILURE;
        for (unsigned i = 0; i < count; i++)
            if (scanf("%u %hu", &fields[i].type, &fields[i].group) != 2)
                return EXIT_FAILURE;
        struct hp_layout_class cls = {count, contended, field, place, NULL, false};
        states[line] = states[super];
        hp_layout_extend(&vm, &states[line], &cls);
        printf("%" PRIu64, hp_layout_instance_size(&vm, &states[line]));
        for (unsigned i = 0; i < count; i++)
            printf(" %" PRIu32, offsets[i]);
        putchar('\n');
    }
    return EXIT_SUCCESS;
}
