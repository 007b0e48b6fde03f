/* What each byte of the heap is for. All of it follows from counts by class: no object is read. */
#include "analysis/query.h"
#include "base/system.h"
#include "load/sizes/mirrors.h"
#include "load/sizes/parts.h"

#define KINDS (HPROF_PART_UNEXPLAINED + 1)

struct account {
    const struct hp_class *cls;
    uint64_t total, lost, bytes[KINDS];
};

static bool book_part(void *context, const struct hprof_part *part)
{
    ((uint64_t *)context)[part->kind] += part->size;
    return true;
}

static void book(struct account *account, const uint64_t each[KINDS], uint64_t count)
{
    for (unsigned kind = 0; kind < KINDS; kind++)
        account->bytes[kind] += each[kind] * count;
}

static void book_arrays(struct account *account, uint64_t each[KINDS])
{
    const struct hp_class *cls = account->cls;
    enum hprof_part_kind elements = cls->public.element_type == HPROF_TYPE_OBJECT
                                        ? HPROF_PART_REFERENCE
                                        : HPROF_PART_ARRAY_DATA;
    account->bytes[elements] = each[elements] * cls->elements;
    each[elements] = 0;
    book(account, each, cls->objects);
    account->bytes[HPROF_PART_ALIGNMENT] = account->total - account->bytes[elements] -
                                           account->bytes[HPROF_PART_HEADER] -
                                           account->bytes[HPROF_PART_GAP];
}

/* Returns the bytes of all class objects. */
static uint64_t book_mirrors(const struct hprof_heap *heap, struct account *account,
                             const uint64_t each[KINDS])
{
    uint64_t base = heap->classes.mirror->public.instance_size, all = 0;
    HP_FOR_EACH_CLASS (cls, heap) {
        uint64_t rest = hprof_heap_mirror_size(heap, &cls->public);
        struct hp_statics statics = hp_lay_out_statics(heap->sizes, &heap->vm, cls);
        all += rest;
        if (rest && rest >= base + statics.size && heap->dialect != HP_DIALECT_RUNTIME) {
            book(account, each, 1);
            account->bytes[HPROF_PART_PRIMITIVE] += statics.primitives;
            account->bytes[HPROF_PART_REFERENCE] += statics.references;
            account->bytes[HPROF_PART_ALIGNMENT] +=
                statics.size - statics.primitives - statics.references;
            rest -= base + statics.size;
        }
        account->bytes[HPROF_PART_UNEXPLAINED] += rest;
    }
    return all;
}

/* What instances have beyond their class's size is frames, or the tail of a runtime's object. */
static void book_instances(const struct hprof_heap *heap, struct account *account,
                           const uint64_t each[KINDS])
{
    const struct hp_class *cls = account->cls;
    uint64_t bytes = account->total, size = cls->public.instance_size;
    if (cls == heap->classes.mirror)
        bytes -= book_mirrors(heap, account, each);
    if (size && bytes / size < cls->objects) {
        account->bytes[HPROF_PART_UNEXPLAINED] += bytes;
        return;
    }
    book(account, each, cls->objects);
    account->bytes[HPROF_PART_ARRAY_DATA] += bytes - size * cls->objects;
}

static bool open_account(const struct hprof_heap *heap, const struct hp_class *cls,
                         struct account *account)
{
    uint64_t each[KINDS] = {0};
    *account = (struct account){cls, .total = cls->public.shallow};
    /* Fields that no instance holds are not worth placing, and a small file can list billions. */
    if (!cls->public.element_type && cls->objects && cls->packed > cls->longest)
        each[HPROF_PART_UNEXPLAINED] = cls->public.instance_size;
    else if (!hp_each_part(heap->sizes, cls, book_part, each))
        return false;
    if (cls->public.element_type)
        book_arrays(account, each);
    else
        book_instances(heap, account, each);
    account->lost = account->bytes[HPROF_PART_GAP] + account->bytes[HPROF_PART_CONTENDED] +
                    account->bytes[HPROF_PART_ALIGNMENT];
    return true;
}

static int compare_accounts(const void *left, const void *right)
{
    const struct account *a = left, *b = right;
    int order = hp_order(b->lost, a->lost);
    return order ? order : hp_compare_classes(a->cls, b->cls);
}

/* accounts[0] is the sum. */
static void report(const struct hprof_heap *heap, const struct hp_query *query,
                   struct account *accounts, hprof_ledger_fn *visit, void *context)
{
    size_t count = 0;
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        if (!query->chosen[i] || !heap->classes.items[i].public.count)
            continue;
        struct account *account = &accounts[++count];
        if (!open_account(heap, &heap->classes.items[i], account))
            return;
        book(accounts, account->bytes, 1);
        accounts->total += account->total;
        accounts->lost += account->lost;
    }
    hp_sort(accounts + 1, count, sizeof *accounts, compare_accounts);
    for (const struct account *at = accounts; at <= accounts + hp_min(count, query->limit); at++)
        if (!visit(context, &(struct hprof_ledger_row){at->cls ? &at->cls->public : NULL, at->total,
                                                       at->lost, KINDS, at->bytes}))
            return;
}

enum hprof_status hprof_heap_ledger(struct hprof_heap *heap, const struct hprof_query *given,
                                    hprof_ledger_fn *visit, void *context)
{
    struct hp_query query;
    struct account *accounts = NULL;
    if (hp_query_begin(heap, given, &query) &&
        ((accounts = hp_calloc(heap->classes.count + 1, sizeof *accounts)) || hp_no_memory(heap)))
        report(heap, &query, accounts, visit, context);
    free(accounts);
    return hp_query_end(heap, &query);
}
