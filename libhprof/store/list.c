#include "store/list.h"

#include "base/system.h"

/* Blocks double up to the size of a huge page. */
#define MIN_ARENA_BLOCK (64 << 10)
#define MAX_ARENA_BLOCK (2 << 20)

bool hp_list_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t larger = hp_max(wanted, hp_max(4, *capacity * 2)), bytes;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    if (__builtin_mul_overflow(larger, item_size, &bytes))
        return false;
    memory = hp_realloc(memory, bytes);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = larger;
    return true;
}

int hp_compare_u64(const void *a, const void *b)
{
    return hp_order(*(const uint64_t *)a, *(const uint64_t *)b);
}

struct hp_arena_block {
    struct hp_arena_block *previous;
    struct hp_array memory; /* The block lies in this. */
    _Alignas(8) char bytes[];
};

static bool add_block(struct hp_arena *arena, size_t room)
{
    uint64_t usual = arena->block ? 2 * arena->block->memory.bytes : MIN_ARENA_BLOCK;
    uint64_t bytes = hp_max(sizeof *arena->block + (uint64_t)room, hp_min(usual, MAX_ARENA_BLOCK));
    struct hp_array memory;
    if (!hp_backing_make(arena->backing, &memory, bytes, 1))
        return false;
    struct hp_arena_block *block = memory.data;
    block->previous = arena->block;
    block->memory = memory;
    arena->block = block;
    arena->left = (size_t)bytes - sizeof *block;
    return true;
}

void *hp_arena_take(struct hp_arena *arena, size_t size)
{
    size = hp_align(size, 8);
    if ((!arena->block || size > arena->left) && !add_block(arena, size))
        return NULL;
    arena->left -= size;
    return arena->block->bytes + arena->left;
}

void hp_arena_free(struct hp_arena *arena)
{
    while (arena->block) {
        struct hp_array memory = arena->block->memory;
        arena->block = arena->block->previous;
        hp_array_free(arena->backing.store, &memory);
    }
}
