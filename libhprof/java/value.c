#include "java/value.h"

#include "base/append.h"
#include "java/java.h"
#include "java/strings.h"
#include "model/class_table.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define NUMBER_CLASS "java.lang.Number"
#define BOOLEAN_CLASS "java.lang.Boolean"
#define CHARACTER_CLASS "java.lang.Character"
#define VALUE_FIELD "value"
#define CACHE_STATIC "cache"
#define ENUM_CLASS "java.lang.Enum"
#define ENUM_NAME_FIELD "name"
#define MAX_COUNTER_CELLS 4096

/* Boolean is left out, because its two constants serve every program. */
static const struct {
    const char *name, *cache_class;
} boxes[] = {
    {"java.lang.Byte", "java.lang.Byte$ByteCache"},
    {CHARACTER_CLASS, "java.lang.Character$CharacterCache"},
    {"java.lang.Short", "java.lang.Short$ShortCache"},
    {"java.lang.Integer", "java.lang.Integer$IntegerCache"},
    {"java.lang.Long", "java.lang.Long$LongCache"},
    {"java.lang.Float", NULL},
    {"java.lang.Double", NULL},
};

/* Prints the fewest digits that read back as the same number. */
static void real_text(double value, bool is_float, char out[HP_SHORT_TEXT_SIZE])
{
    if (!isfinite(value)) {
        hp_append(out, HP_SHORT_TEXT_SIZE, "%s",
                  isnan(value) ? "NaN"
                  : value < 0  ? "-Infinity"
                               : "Infinity");
        return;
    }
    for (int digits = is_float ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out, HP_SHORT_TEXT_SIZE, "%.*g", digits, value);
        if ((is_float ? strtof(out, NULL) : strtod(out, NULL)) == value)
            break;
    }
    if (!out[strspn(out, "-0123456789")])
        hp_append(out, HP_SHORT_TEXT_SIZE, ".0");
}

void hp_primitive_text(enum hprof_type type, uint64_t bits, char out[HP_SHORT_TEXT_SIZE])
{
    *out = '\0';
    if (type == HPROF_TYPE_OBJECT && bits) {
        hp_append(out, HP_SHORT_TEXT_SIZE, "0x%" PRIx64, bits);
    } else if (type == HPROF_TYPE_OBJECT) {
        hp_append(out, HP_SHORT_TEXT_SIZE, "null");
    } else if (type == HPROF_TYPE_BOOLEAN) {
        hp_append(out, HP_SHORT_TEXT_SIZE, bits ? "true" : "false");
    } else if (type == HPROF_TYPE_CHAR) {
        uint8_t unit[2];
        hp_store16(unit, (uint16_t)bits);
        hprof_text_decode(unit, sizeof unit, HPROF_ENCODING_UTF16_BE, out, HP_SHORT_TEXT_SIZE);
    } else if (type == HPROF_TYPE_FLOAT) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        real_text(value, true, out);
    } else if (type == HPROF_TYPE_DOUBLE) {
        double value;
        memcpy(&value, &bits, sizeof value);
        real_text(value, false, out);
    } else {
        uint64_t sign = 1ull << (8 * hp_type_width(type, 8) - 1) % 64;
        hp_append(out, HP_SHORT_TEXT_SIZE, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    }
}

static bool is_box(const struct hp_class *cls)
{
    if (!strcmp(cls->public.name, BOOLEAN_CLASS) || !strcmp(cls->public.name, CHARACTER_CLASS))
        return true;
    /* In a subclass of an AtomicInteger, a field of that name is not the number. */
    if (cls->field_count != 1 || !cls->super || cls->super->field_count)
        return false;
    return hp_class_ancestor(cls, NUMBER_CLASS);
}

bool hp_unbox(const struct hprof_heap *heap, const struct hp_object *object, enum hprof_type *type,
              uint64_t *bits)
{
    if (heap->file.redacted || !is_box(object->cls))
        return false;
    struct hp_slot slot = hp_class_slot(object->cls, object->cls->public.name, VALUE_FIELD);
    *type = slot.type;
    return slot.type != HPROF_TYPE_OBJECT && hp_object_read(heap, object, slot, bits);
}

uint64_t hp_counter_value(const struct hprof_heap *heap, const struct hp_object *object)
{
    return hp_read_or_zero(heap, object, hp_class_slot(object->cls, NULL, VALUE_FIELD));
}

uint64_t hp_sum_of_counters(const struct hprof_heap *heap, const struct hp_object *cells)
{
    struct hp_object cell;
    uint64_t sum = 0;
    for (uint64_t i = 0; i < hp_min(cells->count, MAX_COUNTER_CELLS); i++)
        if (hp_object_with_id(heap, hp_array_element(heap, cells, i), &cell))
            sum += hp_counter_value(heap, &cell);
    return sum;
}

bool hp_enum_name(const struct hprof_heap *heap, const struct hp_object *object, char *out,
                  size_t capacity)
{
    struct hp_slot slot = hp_class_slot(object->cls, ENUM_CLASS, ENUM_NAME_FIELD);
    return hp_slot_text(heap, object, slot, out, capacity);
}

bool hp_box_class_at(const struct hprof_heap *heap, size_t number, struct hp_box_class *box)
{
    if (number >= HP_COUNT(boxes))
        return false;
    const struct hp_class *cls = hp_class_named(heap, boxes[number].name);
    enum hprof_type type = hp_class_slot(cls, NULL, VALUE_FIELD).type;
    *box = (struct hp_box_class){.cls = cls, .width = hp_type_width(type, heap->file.id_size)};
    const char *cache_class = boxes[number].cache_class;
    struct hprof_member cache;
    if (cache_class &&
        hp_class_static(heap, hp_class_named(heap, cache_class), CACHE_STATIC, &cache))
        box->cache_id = cache.value;
    return true;
}
