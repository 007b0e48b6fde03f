#include "store/array.h"

#include "base/bytes.h"
#include "base/scratch.h"
#include "base/system.h"

/* An array comes from malloc, and is not counted, if it is small and a small share of the budget.
 */
#define MAX_MALLOC_BYTES (256 << 10)
#define MALLOC_SHARE 256
/* A part of the budget is left for the stacks and for all that comes from malloc. */
#define RESERVED_SHARE 2
#define MAX_RESERVED_BYTES (64 << 20)
#define HUGE_PAGE (2 << 20)

static uint64_t mapped_bytes(uint64_t bytes)
{
    return hp_align(hp_max(bytes, 1), (uint64_t)getpagesize());
}

static bool make_in_memory(struct hp_store *store, struct hp_array *array, uint64_t bytes)
{
    uint64_t size = mapped_bytes(bytes);
    uint64_t reserved = hp_min(store->budget / RESERVED_SHARE, MAX_RESERVED_BYTES);
    if (atomic_fetch_add(&store->in_memory, size) + size <= store->budget - reserved) {
        /* The kernel aligns a mapping to huge pages where its length is a multiple of them. */
        uint64_t padded = size < HUGE_PAGE ? size : hp_align(size, HUGE_PAGE);
        char *data = hp_mmap(NULL, padded, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (data != MAP_FAILED) {
            if (padded > size)
                munmap(data + size, padded - size);
            hp_host_prefer_huge_pages(data, size);
            *array = (struct hp_array){data, bytes, HP_ARRAY_MEMORY};
            return true;
        }
    }
    store->in_memory -= size;
    return false;
}

static bool make_in_file(struct hp_store *store, struct hp_array *array, uint64_t bytes,
                         struct hprof_error *error)
{
    int fd = hp_scratch_open(store->dir, error);
    if (fd < 0)
        return false;
    /* Without its blocks reserved, a full disk would be a SIGBUS later. */
    errno = hp_reserve(fd, mapped_bytes(bytes));
    void *data =
        errno ? MAP_FAILED
              : hp_mmap(NULL, mapped_bytes(bytes), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED)
        (void)hp_fail_system(error, "cannot keep %llu bytes over the memory budget in a file in %s",
                             (unsigned long long)bytes, hp_scratch_dir(store->dir));
    else
        *array = (struct hp_array){data, bytes, HP_ARRAY_FILE};
    close(fd);
    return data != MAP_FAILED;
}

bool hp_array_make(struct hp_store *store, struct hp_array *array, uint64_t bytes,
                   struct hprof_error *error)
{
    *array = (struct hp_array){0};
    if (bytes > SIZE_MAX / 2)
        return hp_fail_memory(error);
    if (bytes >= hp_min(MAX_MALLOC_BYTES, store->budget / MALLOC_SHARE + 1))
        return make_in_memory(store, array, bytes) || make_in_file(store, array, bytes, error);
    *array = hp_array_adopt(hp_calloc(1, hp_max(bytes, 1)), bytes);
    return array->data || hp_fail_memory(error);
}

static bool populate_piece(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct hp_array *array = context;
    uint64_t end = hp_min(array->bytes, (task + 1) * HUGE_PAGE), page = mapped_bytes(1);
    for (uint64_t at = task * HUGE_PAGE; at < end; at += page)
        ((volatile char *)array->data)[at] = 0;
    return true;
}

void hp_array_populate(const struct hp_array *array, struct hp_work *work)
{
    if (array->home == HP_ARRAY_MEMORY && work->threads > 1)
        hp_work_run(work, array->bytes / HUGE_PAGE, populate_piece, (void *)array);
}

static void unmap_from(struct hp_store *store, struct hp_array *array, uint64_t kept)
{
    uint64_t freed = mapped_bytes(array->bytes) - kept;
    if (array->home < HP_ARRAY_MEMORY || !freed)
        return;
    munmap((char *)array->data + kept, freed);
    if (array->home == HP_ARRAY_MEMORY)
        store->in_memory -= freed;
}

void hp_array_trim(struct hp_store *store, struct hp_array *array, uint64_t bytes)
{
    unmap_from(store, array, mapped_bytes(bytes));
    array->bytes = bytes;
}

void hp_array_settle(struct hp_store *store, struct hp_array *array, int fd, uint64_t offset)
{
    uint64_t size = mapped_bytes(array->bytes);
    if (array->home != HP_ARRAY_MEMORY || array->bytes < HUGE_PAGE)
        return;
    if (hp_fault(ENOMEM) || !hp_host_map_over(array->data, size, fd, offset))
        return;
    store->in_memory -= size;
    array->home = HP_ARRAY_FILE;
}

void hp_array_free(struct hp_store *store, struct hp_array *array)
{
    unmap_from(store, array, 0);
    if (array->home == HP_ARRAY_MALLOC)
        free(array->data);
    *array = (struct hp_array){0};
}
