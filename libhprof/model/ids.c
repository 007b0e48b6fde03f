#include "model/ids.h"

#include "base/system.h"

#define MIN_WINDOW (1 << 16)
#define MAX_WINDOW (1 << 22)

struct hp_id_entry hp_ids_far_page(const struct hp_ids *ids, uint64_t key)
{
    size_t at = hp_count_below(ids->pages, ids->page_count, sizeof *ids->pages, key);
    return at < ids->page_count && ids->pages[at].key == key ? ids->pages[at].entry
                                                             : (struct hp_id_entry){0};
}

uint64_t hp_ids_id(const struct hp_ids *ids, uint32_t node)
{
    const struct hp_id_page *page = ids->pages;
    for (uint64_t left = ids->page_count; left > 1; left -= left / 2)
        page += page[left / 2].entry.base < node ? left / 2 : 0;
    uint64_t first = (uint64_t)page->entry.number << ids->shift, at = first;
    uint32_t rank = node - page->entry.base;
    for (uint64_t step = (1ull << ids->shift) / 2; step; step /= 2)
        at += ids->ranks[at + step] < rank ? step : 0;
    uint64_t bits = ids->bits[at];
    for (rank -= ids->ranks[at]; rank > 1; rank--)
        bits &= bits - 1;
    uint64_t slot = ((page->key << ids->shift) + at - first) << 6 | (unsigned)__builtin_ctzll(bits);
    return hp_slot_id(slot);
}

static uint32_t last_node(const struct hp_ids *ids)
{
    struct hp_id_entry page = ids->pages[ids->page_count - 1].entry;
    uint64_t at = ((page.number + 1ull) << ids->shift) - 1;
    return page.base + ids->ranks[at] + hp_popcount(ids->bits[at]);
}

uint64_t hp_ids_distance(const struct hp_ids *ids, uint64_t id)
{
    uint32_t node = hp_ids_find(ids, id);
    if (!node || node == last_node(ids))
        return 0;
    uint64_t next = hp_ids_id(ids, node + 1);
    return (next ^ id) & 7 ? 0 : next - id;
}

bool hp_ids_open(struct hp_ids *ids, const struct hp_id_columns *columns, unsigned shift)
{
    const struct hp_id_page *pages = columns->pages.data;
    uint64_t count = columns->pages.bytes / sizeof *pages;
    /* The window covers the range of keys that holds the most pages. */
    uint64_t widest = hp_min(MIN_WINDOW + 16 * count, MAX_WINDOW), from = 0, to = 0;
    for (uint64_t first = 0, last = 0; last < count; last++) {
        while (pages[last].key - pages[first].key >= widest)
            first++;
        if (last + 1 - first > to - from)
            from = first, to = last + 1;
    }
    *ids = (struct hp_ids){shift, pages, count, columns->bits.data, .ranks = columns->ranks.data};
    if (!count)
        return true;
    ids->low = pages[from].key;
    ids->span = pages[to - 1].key - ids->low + 1;
    ids->window = hp_calloc(ids->span, sizeof *ids->window);
    for (; ids->window && from < to; from++)
        ids->window[pages[from].key - ids->low] = pages[from].entry;
    return ids->window;
}

void hp_ids_close(struct hp_ids *ids)
{
    free(ids->window);
    ids->window = NULL;
}
