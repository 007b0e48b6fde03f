#include "graph/forest.h"

static void reverse(uint32_t *first, uint32_t *last)
{
    for (; first < last; first++, last--) {
        uint32_t node = *first;
        *first = *last;
        *last = node;
    }
}

uint32_t *hp_order_top_down(const uint32_t *parent, uint32_t nodes, uint64_t *pending,
                            uint32_t *order)
{
    for (uint64_t base = 0; base < nodes; base += 64) {
        while (pending[base / 64]) {
            uint32_t node = hp_lowest_bit(base, pending[base / 64]);
            uint32_t *first = order;
            do {
                hp_bit_clear(pending, node);
                *order++ = node;
                node = parent[node];
            } while (hp_bit(pending, node));
            reverse(first, order - 1);
        }
    }
    return order;
}

void hp_add_descendants(const uint32_t *parent, uint32_t nodes, uint64_t *pending, uint64_t *inside)
{
    for (uint64_t base = 0; base < nodes; base += 64) {
        while (pending[base / 64]) {
            uint32_t first = hp_lowest_bit(base, pending[base / 64]);
            uint32_t above = first;
            do {
                hp_bit_clear(pending, above);
                above = parent[above];
            } while (hp_bit(pending, above));
            if (hp_bit(inside, above))
                for (uint32_t node = first; node != above; node = parent[node])
                    hp_bit_set(inside, node);
        }
    }
}
