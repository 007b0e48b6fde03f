#include "support/model.h"

#include "support/harness.h"

#include <fcntl.h>
#include <hprof/writer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define DANGLING_ID 0x7ffffff8
#define LARGE_SIZE (5ull << 30)

static const uint64_t instance_sizes[] = {24, 32, 280, 56};
static const unsigned field_counts[] = {2, 2, 3};

static uint64_t make_id(enum model_ids ids, int index, int count)
{
    uint64_t state = (uint64_t)index;
    switch (ids) {
    case MODEL_ADDRESSES:
        return 0x7f0000000000 + 40 * state;
    case MODEL_COUNTERS:
        return 0x50000001 + state;
    case MODEL_SHUFFLED:
        return 0x10000000000 + 16 * (state * 1000003 % (uint64_t)count);
    default:
        return random_next(&state) >> 2;
    }
}

static int pick_target(uint64_t *random, int from, int count, unsigned nulls)
{
    uint64_t choice = random_below(random, 20);
    if (choice < nulls)
        return choice ? MODEL_NULL : MODEL_DANGLING;
    uint64_t step = choice % 3 ? 1 + random_below(random, 3) : random_below(random, count);
    return (int)((from + step) % count);
}

static void shape_object(struct model_node *node, uint64_t *random, unsigned id_size)
{
    node->cls = random_below(random, MODEL_CLASSES);
    node->length =
        node->cls < MODEL_LIST ? field_counts[node->cls] : random_below(random, MODEL_EDGES + 1);
    if (node->cls == MODEL_BYTES)
        node->length = random_below(random, 300);
    if (node->cls == MODEL_LIST)
        node->size = random_below(random, 9) ? 1 + random_below(random, 999) : LARGE_SIZE;
    else if (node->cls < MODEL_LIST)
        node->size = instance_sizes[node->cls];
    else
        node->size = (16 + node->length * (node->cls == MODEL_BYTES ? 1 : id_size) + 7) / 8 * 8;
}

struct model model_make(uint64_t seed, int count, enum model_ids ids)
{
    struct model model = {calloc(count, sizeof *model.nodes), count, MODEL_CLASSES, ids};
    unsigned nulls = 1 + random_below(&seed, 9);
    ck_assert_ptr_nonnull(model.nodes);
    for (int i = 0; i < count; i++) {
        struct model_node *node = &model.nodes[i];
        *node = (struct model_node){make_id(ids, i, count), .size = 100 + i, .length = 5};
        if (i >= MODEL_CLASSES)
            shape_object(node, &seed, ids == MODEL_COUNTERS ? 4 : 8);
        for (unsigned edge = 0; edge < MODEL_EDGES; edge++)
            node->targets[edge] = pick_target(&seed, i, count, i < MODEL_CLASSES ? 14 : nulls);
        node->is_root = random_below(&seed, i < MODEL_CLASSES ? 3 : count / 2) == 0;
        node->is_local = random_below(&seed, count / 3) == 0;
    }
    return model;
}

static uint64_t target_id(const struct model *model, int target)
{
    return target >= 0 ? model->nodes[target].id : target == MODEL_NULL ? 0 : DANGLING_ID;
}

struct declarations {
    struct hprof_writer_class classes[MODEL_CLASSES];
    struct hprof_static_spec statics[MODEL_CLASSES][2];
    struct hprof_writer_thread thread;
};

static void declare(struct hprof_writer *writer, const struct model *model,
                    struct declarations *all)
{
    static const char *const names[] = {
        "java.lang.ref.Reference", "Pair", "Triple", "List", "Pair[]", "byte[]"};
    static const struct hprof_field_spec fields[][2] = {
        {{"queue", HPROF_TYPE_OBJECT, 0, 0}, {"referent", HPROF_TYPE_OBJECT, 8, 0}},
        {{"left", HPROF_TYPE_OBJECT, 0, 0}, {"referent", HPROF_TYPE_OBJECT, 8, 0}},
        {{"third", HPROF_TYPE_OBJECT, 160, 0}}};
    for (int i = 0; i < MODEL_CLASSES; i++) {
        const struct model_node *node = &model->nodes[i];
        for (int j = 0; j < 2; j++)
            all->statics[i][j] = (struct hprof_static_spec){j ? "B" : "A", HPROF_TYPE_OBJECT,
                                                            target_id(model, node->targets[3 + j])};
        hprof_write_class(writer, &all->classes[i],
                          &(struct hprof_class_spec){
                              .size = sizeof(struct hprof_class_spec),
                              .name = names[i],
                              .id = node->id,
                              .super = i == MODEL_TRIPLE ? &all->classes[MODEL_PAIR] : NULL,
                              .instance_size = i <= MODEL_LIST ? instance_sizes[i] : 0,
                              .fields = i < MODEL_LIST ? fields[i] : NULL,
                              .field_count = i < MODEL_TRIPLE ? 2 : i == MODEL_TRIPLE,
                              .statics = all->statics[i],
                              .static_count = 2,
                              .extras = i == MODEL_LIST ? HPROF_EXTRA_SIZE | HPROF_EXTRA_ITEMS : 0,
                              .unrooted = true,
                              .loader_id = target_id(model, node->targets[0]),
                              .signers_id = target_id(model, node->targets[1]),
                              .domain_id = target_id(model, node->targets[2]),
                              .mirror_size = node->size});
    }
    hprof_write_thread(writer, &all->thread, model->nodes[model->thread].id, "main",
                       &(struct hprof_frame_spec){.method = "run"}, 1);
}

static void write_object(struct hprof_writer *writer, const struct model *model,
                         const struct model_node *node, const struct hprof_writer_class *cls)
{
    static const uint8_t zeros[300];
    uint64_t ids[MODEL_EDGES];
    for (unsigned i = 0; i < MODEL_EDGES; i++)
        ids[i] = target_id(model, node->targets[i]);
    if (node->cls == MODEL_BYTES) {
        hprof_write_primitive_array(writer, HPROF_TYPE_BYTE, node->id, zeros, node->length);
    } else if (node->cls == MODEL_ARRAY) {
        hprof_write_object_array(writer, cls, node->id, ids, node->length);
    } else if (node->cls == MODEL_LIST) {
        hprof_write_object(writer, cls,
                           &(struct hprof_object_spec){sizeof(struct hprof_object_spec), node->id,
                                                       .own_size = node->size,
                                                       .items = node->length});
        if (node->length)
            hprof_write_ids(writer, ids, node->length);
    } else {
        hprof_write_values(writer, cls, node->id, ids, node->length);
    }
}

void model_write(const struct model *model, const char *path, size_t buffer_bytes)
{
    struct declarations all;
    struct hprof_vm_layout vm = {sizeof vm, .header = 12};
    struct hprof_writer_options options = {sizeof options,
                                           .id_size = model->ids == MODEL_COUNTERS ? 4 : 8,
                                           .time_ms = 1, .layout = &vm};
    void *buffer = malloc(buffer_bytes);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    struct hprof_writer *writer = hprof_writer_open_fd(fd, buffer, buffer_bytes, &options);
    declare(writer, model, &all);
    for (int i = 0; i < model->count; i++) {
        const struct model_node *node = &model->nodes[i];
        if (i >= MODEL_CLASSES)
            write_object(writer, model, node, &all.classes[node->cls]);
        if (node->is_root)
            hprof_write_root(writer, HPROF_ROOT_JNI_GLOBAL, node->id, NULL, 0);
        if (node->is_local)
            hprof_write_root(writer, HPROF_ROOT_JAVA_FRAME, node->id, &all.thread, 0);
    }
    ck_assert_msg(!hprof_writer_finish(writer), "%s", hprof_writer_error(writer)->message);
    close(fd);
    free(buffer);
}

static bool digest_row(void *digest, const struct hprof_histogram_row *row)
{
    uint64_t values[] = {*(uint64_t *)digest, row->cls->id, row->cls->count, row->cls->shallow,
                         row->retained};
    *(uint64_t *)digest = XXH3_64bits(values, sizeof values);
    return true;
}

static bool digest_object(void *digest, const struct hprof_object *object)
{
    uint64_t values[] = {*(uint64_t *)digest, object->id,       object->cls->id,
                         object->shallow,     object->retained, object->dominator};
    *(uint64_t *)digest = XXH3_64bits(values, sizeof values);
    return true;
}

uint64_t heap_digest(struct hprof_heap *heap)
{
    uint64_t digest = 0;
    const struct hprof_reachability *totals = NULL;
    struct hprof_query query = {sizeof query, .retained = true}, few = {sizeof few, .limit = 9};
    ck_assert_msg(!hprof_heap_histogram(heap, &query, digest_row, &digest) &&
                      !hprof_heap_objects(heap, &few, digest_object, &digest) &&
                      !hprof_heap_objects(heap, NULL, digest_object, &digest) &&
                      !hprof_heap_reachability(heap, &totals),
                  "%s", hprof_heap_error(heap)->message);
    return XXH3_64bits_withSeed(totals, sizeof *totals, digest);
}
