/* Threads find pages without a lock, and take one only to add a page. */
#include "load/id_builder.h"

#include "store/map.h"

#define PAGE_SHIFT 9
#define PAGE_WORDS (1u << PAGE_SHIFT)
#define PAGE_BYTES (PAGE_WORDS * sizeof(uint64_t))
#define PAGES_PER_TASK 128

struct table_entry {
    uint64_t key;
    atomic_uint number; /* It is 0 until `key` is set. */
};

bool hp_id_builder_begin(struct hp_id_builder *builder, uint64_t dump_bytes, struct hp_store *store,
                         struct hp_work *work)
{
    /* This is enough for objects that fill an eighth of their part of the address space. */
    uint64_t bytes = dump_bytes / 8 + hp_min(4 * dump_bytes, 16 << 20);
    *builder = (struct hp_id_builder){.store = store,
                                      .work = work,
                                      .multiplier = hp_random_multiplier(),
                                      .table_bits = 1,
                                      .pages = 1,
                                      .capacity = (uint32_t)(bytes / PAGE_BYTES + 8),
                                      .lock = PTHREAD_MUTEX_INITIALIZER};
    while (1ull << builder->table_bits < builder->capacity * 3ull / 2)
        builder->table_bits++;
    return hp_array_make(store, &builder->bits, builder->capacity * PAGE_BYTES, work->error) &&
           hp_array_make(store, &builder->table, sizeof(struct table_entry) << builder->table_bits,
                         work->error);
}

/* Returns the number of the page, or else 0 and the free entry where it belongs. */
static uint32_t look_up(struct hp_id_builder *builder, uint64_t key, struct table_entry **entry)
{
    uint64_t at = hp_scatter(key, builder->multiplier) >> (64 - builder->table_bits);
    for (;; at = (at + 1) & ((1ull << builder->table_bits) - 1)) {
        *entry = (struct table_entry *)builder->table.data + at;
        uint32_t number = atomic_load_explicit(&(*entry)->number, memory_order_acquire);
        if (!number || (*entry)->key == key)
            return number;
    }
}

/* Returns 0 where the pages have run out, and the word is spilled instead. */
static uint32_t add_page(struct hp_id_builder *builder, struct hp_id_word word)
{
    struct table_entry *entry;
    pthread_mutex_lock(&builder->lock);
    uint32_t number = look_up(builder, word.index >> PAGE_SHIFT, &entry);
    if (!number && builder->pages < builder->capacity) {
        number = builder->pages++;
        entry->key = word.index >> PAGE_SHIFT;
        atomic_store_explicit(&entry->number, number, memory_order_release);
    } else if (!number && !builder->failed) {
        builder->failed = !HP_PUSH(&builder->spilled, word);
    }
    pthread_mutex_unlock(&builder->lock);
    return number;
}

void hp_id_adder_flush(struct hp_id_adder *adder, struct hp_id_word word)
{
    if (!word.bits)
        return;
    adder->all.index |= word.index;
    adder->all.bits |= word.bits;
    if (adder->key != word.index >> PAGE_SHIFT || !adder->page) {
        struct hp_id_builder *builder = adder->builder;
        struct table_entry *entry;
        uint64_t number = look_up(builder, word.index >> PAGE_SHIFT, &entry);
        if (!number && !(number = add_page(builder, word)))
            return;
        adder->key = word.index >> PAGE_SHIFT;
        adder->page = (uint64_t *)builder->bits.data + number * PAGE_WORDS;
    }
    __atomic_fetch_or(&adder->page[word.index % PAGE_WORDS], word.bits, __ATOMIC_RELAXED);
}

uint64_t hp_id_adder_bits(const struct hp_id_adder *adder)
{
    uint64_t slots = adder->all.index << 6;
    for (unsigned bit = 0; bit < 64; bit++)
        slots |= adder->all.bits >> bit & 1 ? bit : 0;
    return hp_slot_id(slots);
}

static bool list_pages(struct hp_id_builder *builder, struct hp_array *list)
{
    if (!hp_array_make(builder->store, list, (builder->pages - 1) * sizeof(struct hp_id_page),
                       builder->work->error))
        return false;
    struct hp_id_page *pages = list->data;
    struct table_entry *table = builder->table.data;
    for (uint64_t i = 0; i < 1ull << builder->table_bits; i++) {
        uint32_t number = atomic_load_explicit(&table[i].number, memory_order_relaxed);
        if (number)
            pages[number - 1] = (struct hp_id_page){table[i].key, {.number = number}};
    }
    hp_sort(pages, builder->pages - 1, sizeof *pages, hp_compare_u64);
    return true;
}

/* Spills every word, and makes each a page of its own. */
static bool shrink_pages(struct hp_id_builder *builder, struct hp_array *list)
{
    struct hprof_error *error = builder->work->error;
    struct hp_id_page *pages = list->data;
    uint64_t *bits = builder->bits.data;
    for (uint64_t i = 0; i < (builder->pages - 1ull) * PAGE_WORDS; i++) {
        const struct hp_id_page *page = &pages[i / PAGE_WORDS];
        struct hp_id_word word = {page->key * PAGE_WORDS + i % PAGE_WORDS,
                                  bits[(uint64_t)page->entry.number * PAGE_WORDS + i % PAGE_WORDS]};
        if (word.bits && !HP_PUSH(&builder->spilled, word))
            return hp_fail_memory(error);
    }
    hp_array_free(builder->store, list);
    hp_array_free(builder->store, &builder->bits);
    HP_SORT(&builder->spilled, hp_compare_u64);
    uint64_t words = builder->spilled.count;
    if (!hp_array_make(builder->store, list, words * sizeof *pages, error) ||
        !hp_array_make(builder->store, &builder->bits, (words + 1) * sizeof *bits, error))
        return false;
    pages = list->data;
    bits = builder->bits.data;
    uint32_t count = 0;
    for (uint64_t i = 0; i < words; i++) {
        struct hp_id_word word = builder->spilled.items[i];
        if (!count || pages[count - 1].key != word.index) {
            pages[count] = (struct hp_id_page){word.index, {.number = count + 1}};
            count++;
        }
        bits[count] |= word.bits;
    }
    builder->pages = count + 1;
    hp_array_trim(builder->store, list, count * sizeof *pages);
    return true;
}

struct ranking {
    struct hp_id_page *pages;
    uint64_t count;
    const uint64_t *bits;
    uint16_t *ranks;
    unsigned shift;
};

/* Leaves the number of each page's ids in its `base`. */
static bool rank_pages(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct ranking job = *(struct ranking *)context;
    for (uint64_t i = task * PAGES_PER_TASK; i < hp_min(job.count, (task + 1) * PAGES_PER_TASK);
         i++) {
        uint64_t first = (uint64_t)job.pages[i].entry.number << job.shift;
        uint32_t rank = 0;
        for (uint64_t at = first; at < first + (1u << job.shift); at++) {
            job.ranks[at] = (uint16_t)rank;
            rank += hp_popcount(job.bits[at]);
        }
        job.pages[i].entry.base = rank;
    }
    return true;
}

bool hp_id_builder_finish(struct hp_id_builder *builder, struct hp_id_columns *columns,
                          unsigned *shift, uint64_t *count)
{
    struct hprof_error *error = builder->work->error;
    *shift = builder->spilled.count ? 0 : PAGE_SHIFT;
    if (builder->failed)
        return hp_fail_memory(error);
    if (!list_pages(builder, &columns->pages))
        return false;
    if (!*shift && !shrink_pages(builder, &columns->pages))
        return false;
    uint64_t words = (uint64_t)builder->pages << *shift;
    hp_array_trim(builder->store, &builder->bits, words * sizeof(uint64_t));
    columns->bits = builder->bits;
    builder->bits = (struct hp_array){0};
    if (!hp_array_make(builder->store, &columns->ranks, words * sizeof(uint16_t), error))
        return false;
    struct ranking job = {columns->pages.data, builder->pages - 1, columns->bits.data,
                          columns->ranks.data, *shift};
    if (!hp_work_run(builder->work, job.count / PAGES_PER_TASK + 1, rank_pages, &job))
        return false;
    *count = 0;
    for (uint64_t i = 0; i < job.count; i++) {
        uint32_t in_page = job.pages[i].entry.base;
        job.pages[i].entry.base = (uint32_t)*count;
        *count += in_page;
    }
    return true;
}

void hp_id_builder_free(struct hp_id_builder *builder)
{
    hp_array_free(builder->store, &builder->bits);
    hp_array_free(builder->store, &builder->table);
    free(builder->spilled.items);
}
