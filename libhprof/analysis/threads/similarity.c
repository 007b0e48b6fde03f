#include "analysis/threads/similarity.h"

#include "index/nodes.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

bool hp_thread_is_virtual(const struct hprof_heap *heap, const struct hp_thread *thread)
{
    return thread->node && hp_is_virtual_thread(hp_class_of(heap, thread->node));
}

/* The hash has 64 bits and a multiplier that no dump can predict, so it stands for the stack. */
bool hp_stack_number(struct hp_stack_numbers *numbers, const struct hp_thread_table *table,
                     const struct hp_thread *thread, uint64_t *number)
{
    if (!numbers->multiplier)
        numbers->multiplier = hp_random_multiplier();
    uint64_t hash = hp_trace_hash(&table->records, thread->trace, numbers->multiplier);
    hash = hp_hash_add(hash, hp_thread_is_virtual(table->heap, thread), numbers->multiplier);
    uint64_t known = hp_map_get(&numbers->by_hash, hash);
    *number = known ? known - 1 : numbers->by_hash.count;
    return hp_map_put(&numbers->by_hash, hash, *number + 1) || hp_no_memory(table->heap);
}

void hp_stack_numbers_free(struct hp_stack_numbers *numbers)
{
    hp_map_free(&numbers->by_hash);
}

static bool is_letter_or_digit(char c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* Measures the number at `at`. A hexadecimal one must be a whole word with a decimal digit. */
static size_t number_length(const char *at, bool begins_word)
{
    size_t length = begins_word ? strspn(at, HEX_DIGITS) : 0;
    if (!is_letter_or_digit(at[length]))
        for (size_t i = 0; i < length; i++)
            if (strchr(DIGITS, at[i]))
                return length;
    return strspn(at, DIGITS);
}

const char *hp_name_pattern(const char *name, char out[HP_NAME_SIZE])
{
    size_t length = 0;
    for (const char *at = name; *at && length < HP_NAME_SIZE - 1;) {
        size_t digits = number_length(at, at == name || !is_letter_or_digit(at[-1]));
        if (digits)
            out[length++] = '*';
        else
            out[length++] = *at++;
        at += digits;
    }
    out[length] = '\0';
    return out;
}
