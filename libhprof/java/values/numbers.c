#include "java/values/numbers.h"

#include "java/value.h"

#include <inttypes.h>

#define MAX_WORDS 256
#define MAX_DIGITS_PER_WORD 10
#define GROUP_DIGITS 9
#define GROUP_BASE 1000000000u
#define MIN_PLAIN_EXPONENT (-6) /* BigDecimal prints a smaller number with an exponent. */

/* An integer in decimal. The digits fill the end of the buffer. */
struct decimal {
    bool is_negative;
    size_t count;
    char buffer[MAX_WORDS * MAX_DIGITS_PER_WORD + GROUP_DIGITS];
};

static const char *digits_of(const struct decimal *decimal)
{
    return decimal->buffer + sizeof decimal->buffer - decimal->count;
}

/* Converts a magnitude whose most significant word comes first, and destroys it. */
static void convert(uint32_t *words, size_t count, struct decimal *decimal)
{
    decimal->count = 0;
    size_t first = 0;
    do {
        uint64_t rest = 0;
        for (size_t i = first; i < count; i++) {
            rest = rest << 32 | words[i];
            words[i] = (uint32_t)(rest / GROUP_BASE);
            rest %= GROUP_BASE;
        }
        for (int i = 0; i < GROUP_DIGITS; i++, rest /= 10)
            decimal->buffer[sizeof decimal->buffer - ++decimal->count] = (char)('0' + rest % 10);
        while (first < count && !words[first])
            first++;
    } while (first < count);
    while (decimal->count > 1 && *digits_of(decimal) == '0')
        decimal->count--;
}

static bool read_big_integer(const struct hp_instance *value, struct decimal *decimal)
{
    int32_t sign;
    struct hp_object magnitude;
    if (!hp_instance_int(value, "signum", &sign))
        return false;
    if (!hp_instance_array(value, "mag", HPROF_TYPE_INT, &magnitude) || magnitude.count > MAX_WORDS)
        return false;
    uint32_t words[MAX_WORDS];
    for (uint32_t i = 0; i < magnitude.count; i++)
        words[i] = (uint32_t)hp_array_element(value->seen_as->heap, &magnitude, i);
    convert(words, magnitude.count, decimal);
    decimal->is_negative = sign < 0;
    return true;
}

/* A BigDecimal keeps its digits in a long where they fit, and marks that long where they do not. */
static bool read_unscaled(const struct hp_instance *value, struct decimal *decimal)
{
    int64_t compact;
    if (!hp_instance_long(value, "intCompact", &compact) || compact == INT64_MIN) {
        struct hp_instance inflated;
        return hp_instance_follow(value, "intVal", &inflated) &&
               read_big_integer(&inflated, decimal);
    }
    uint64_t magnitude = (uint64_t)(compact < 0 ? -compact : compact);
    convert((uint32_t[]){(uint32_t)(magnitude >> 32), (uint32_t)magnitude}, 2, decimal);
    decimal->is_negative = compact < 0;
    return true;
}

static void print_with_point(struct hp_text *text, const struct decimal *decimal, size_t before)
{
    hp_text_ascii(text, digits_of(decimal), before);
    if (before == decimal->count)
        return;
    hp_text_ascii(text, ".", 1);
    hp_text_ascii(text, digits_of(decimal) + before, decimal->count - before);
}

static void print_scaled(struct hp_text *text, const struct decimal *decimal, int32_t scale)
{
    int64_t exponent = (int64_t)decimal->count - 1 - scale;
    hp_text_ascii(text, "-", decimal->is_negative);
    if (scale < 0 || exponent < MIN_PLAIN_EXPONENT) {
        print_with_point(text, decimal, 1);
        hp_text_printf(text, "E%+" PRId64, exponent);
    } else if (exponent >= 0) {
        print_with_point(text, decimal, (size_t)exponent + 1);
    } else {
        hp_text_ascii(text, "0.00000", (size_t)(1 - exponent));
        hp_text_ascii(text, digits_of(decimal), decimal->count);
    }
}

bool hp_print_big_integer(struct hp_text *text, const struct hp_instance *value)
{
    struct decimal decimal;
    if (!read_big_integer(value, &decimal))
        return false;
    print_scaled(text, &decimal, 0);
    return true;
}

bool hp_print_big_decimal(struct hp_text *text, const struct hp_instance *value)
{
    struct decimal decimal;
    int32_t scale;
    if (!hp_instance_int(value, "scale", &scale) || !read_unscaled(value, &decimal))
        return false;
    print_scaled(text, &decimal, scale);
    return true;
}

bool hp_print_long_adder(struct hp_text *text, const struct hp_instance *value)
{
    int64_t base;
    if (!hp_instance_long(value, "base", &base))
        return false;
    uint64_t sum = (uint64_t)base;
    struct hp_object cells;
    if (hp_instance_array(value, "cells", HPROF_TYPE_OBJECT, &cells))
        sum += hp_sum_of_counters(value->seen_as->heap, &cells);
    hp_text_printf(text, "%" PRId64, (int64_t)sum);
    return true;
}

bool hp_print_atomic_boolean(struct hp_text *text, const struct hp_instance *value)
{
    int32_t flag;
    if (!hp_instance_int(value, "value", &flag))
        return false;
    hp_text_printf(text, "%s", flag ? "true" : "false");
    return true;
}

bool hp_print_uuid(struct hp_text *text, const struct hp_instance *value)
{
    int64_t most, least;
    if (!hp_instance_long(value, "mostSigBits", &most) ||
        !hp_instance_long(value, "leastSigBits", &least))
        return false;
    uint64_t high = (uint64_t)most, low = (uint64_t)least;
    hp_text_printf(text, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
                   high >> 32, high >> 16 & 0xffff, high & 0xffff, low >> 48, low << 16 >> 16);
    return true;
}
