#include "store/list.h"

#include "base/system.h"

#define ARENA_BLOCK (64 << 10)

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
    _Alignas(8) char bytes[];
};

void *hp_arena_take(struct hp_arena *arena, size_t size)
{
    size = hp_align(size, 8);
    if (!arena->block || size > arena->left) {
        size_t room = hp_max(size, ARENA_BLOCK);
        struct hp_arena_block *block = hp_calloc(1, sizeof *block + room);
        if (!block)
            return NULL;
        block->previous = arena->block;
        *arena = (struct hp_arena){block, room};
    }
    arena->left -= size;
    return arena->block->bytes + arena->left;
}

void hp_arena_free(struct hp_arena *arena)
{
    while (arena->block) {
        struct hp_arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
}
