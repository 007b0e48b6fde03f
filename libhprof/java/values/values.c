#include "java/values/values.h"

#include "java/java.h"
#include "java/value.h"
#include "java/values/addresses.h"
#include "java/values/heap_buffers.h"
#include "java/values/numbers.h"
#include "java/values/times.h"

#define MAX_HOLDERS 8 /* A holder may hold itself. */
#define ATOMIC "java.util.concurrent.atomic."

static bool print_string(struct hp_text *text, const struct hp_instance *value)
{
    struct hp_string string;
    if (!hp_string_of(value->seen_as->heap, &value->object, &string))
        return false;
    hp_text_string(text, string);
    return true;
}

static void print_primitive(struct hp_text *text, enum hprof_type type, uint64_t bits)
{
    char primitive[HP_SHORT_TEXT_SIZE];
    hp_primitive_text(type, bits, primitive);
    hp_text_ascii(text, primitive, strlen(primitive));
}

static bool print_box(struct hp_text *text, const struct hp_instance *value)
{
    enum hprof_type type;
    uint64_t bits;
    if (!hp_unbox(value->seen_as->heap, &value->object, &type, &bits))
        return false;
    print_primitive(text, type, bits);
    return true;
}

static bool print_value_field(struct hp_text *text, const struct hp_instance *value)
{
    struct hp_slot slot = hp_inherited_slot(value->object.cls, value->seen_as, "value");
    uint64_t bits;
    if (!hp_object_read(value->seen_as->heap, &value->object, slot, &bits))
        return false;
    print_primitive(text, slot.type, bits);
    return true;
}

/* Prints an OptionalInt, an OptionalLong or an OptionalDouble. */
static bool print_optional_number(struct hp_text *text, const struct hp_instance *value)
{
    int32_t is_present;
    if (!hp_instance_int(value, "isPresent", &is_present))
        return false;
    const char *name = strrchr(value->seen_as->public.name, '.') + 1;
    hp_text_printf(text, "%s%s", name, is_present ? "[" : ".empty");
    if (is_present && !print_value_field(text, value))
        return false;
    hp_text_ascii(text, "]", is_present != 0);
    return true;
}

static bool print_enum(struct hp_text *text, const struct hp_instance *value)
{
    return hp_print_string_field(text, value, "", "name", "");
}

static bool print_pattern(struct hp_text *text, const struct hp_instance *value)
{
    return hp_print_string_field(text, value, "", "pattern", "");
}

static bool print_symbol(struct hp_text *text, const struct hp_instance *value)
{
    hp_print_string_field(text, value, "", "ns", "/");
    return hp_print_string_field(text, value, "", "name", "");
}

static bool print_keyword(struct hp_text *text, const struct hp_instance *value)
{
    hp_text_printf(text, ":");
    return hp_print_field(text, value, "sym", print_symbol);
}

/* A row without a function is a holder, whose field `value` has another value or null. */
struct value_kind {
    const char *name;
    hp_print_fn *print;
    const char *before, *after, *if_null;
};

/* The rows are sorted by name, for a binary search. A row also applies to the subclasses. */
static const struct value_kind kinds[] = {
    {"clojure.lang.Keyword", .print = print_keyword},
    {"clojure.lang.Symbol", .print = print_symbol},
    {"java.io.File", .print = hp_print_path},
    {"java.lang.AbstractStringBuilder", .print = print_string},
    {"java.lang.Boolean", .print = print_box},
    {"java.lang.Character", .print = print_box},
    {"java.lang.Enum", .print = print_enum},
    {"java.lang.Number", .print = print_box},
    {"java.lang.String", .print = print_string},
    {"java.math.BigDecimal", .print = hp_print_big_decimal},
    {"java.math.BigInteger", .print = hp_print_big_integer},
    {"java.net.Inet4Address", .print = hp_print_inet_address},
    {"java.net.Inet6Address", .print = hp_print_inet_address},
    {"java.net.InetSocketAddress", .print = hp_print_socket_address},
    {"java.net.URI", .print = hp_print_uri},
    {"java.net.URL", .print = hp_print_url},
    {"java.net.UnixDomainSocketAddress", .print = hp_print_unix_socket_address},
    {"java.nio.HeapByteBuffer", .print = hp_print_buffer},
    {"java.nio.HeapCharBuffer", .print = hp_print_char_buffer},
    {"java.nio.HeapDoubleBuffer", .print = hp_print_buffer},
    {"java.nio.HeapFloatBuffer", .print = hp_print_buffer},
    {"java.nio.HeapIntBuffer", .print = hp_print_buffer},
    {"java.nio.HeapLongBuffer", .print = hp_print_buffer},
    {"java.nio.HeapShortBuffer", .print = hp_print_buffer},
    {"java.sql.Timestamp", .print = hp_print_timestamp},
    {"java.time.Duration", .print = hp_print_duration},
    {"java.time.Instant", .print = hp_print_instant},
    {"java.time.LocalDate", .print = hp_print_local_date},
    {"java.time.LocalDateTime", .print = hp_print_local_date_time},
    {"java.time.LocalTime", .print = hp_print_local_time},
    {"java.time.MonthDay", .print = hp_print_month_day},
    {"java.time.OffsetDateTime", .print = hp_print_offset_date_time},
    {"java.time.OffsetTime", .print = hp_print_offset_time},
    {"java.time.Period", .print = hp_print_period},
    {"java.time.Year", .print = hp_print_year},
    {"java.time.YearMonth", .print = hp_print_year_month},
    {"java.time.ZoneOffset", .print = hp_print_zone},
    {"java.time.ZoneRegion", .print = hp_print_zone},
    {"java.time.ZonedDateTime", .print = hp_print_zoned_date_time},
    {"java.util.Calendar", .print = hp_print_calendar},
    {"java.util.Date", .print = hp_print_date},
    {"java.util.Optional", .before = "Optional[", .after = "]", .if_null = "Optional.empty"},
    {"java.util.OptionalDouble", .print = print_optional_number},
    {"java.util.OptionalInt", .print = print_optional_number},
    {"java.util.OptionalLong", .print = print_optional_number},
    {"java.util.UUID", .print = hp_print_uuid},
    {ATOMIC "AtomicBoolean", .print = hp_print_atomic_boolean},
    {ATOMIC "AtomicInteger", .print = print_value_field},
    {ATOMIC "AtomicLong", .print = print_value_field},
    {ATOMIC "AtomicReference", .before = "", .after = "", .if_null = "null"},
    {ATOMIC "LongAdder", .print = hp_print_long_adder},
    {"java.util.regex.Pattern", .print = print_pattern},
    {"sun.nio.fs.UnixPath", .print = hp_print_path},
    {"sun.nio.fs.WindowsPath", .print = hp_print_path},
};

static int compare_with_kind(const void *name, const void *kind)
{
    return strcmp(name, ((const struct value_kind *)kind)->name);
}

/* Finds the row of the nearest class that has one, and makes `value` an instance of that class. */
static const struct value_kind *find_kind(struct hp_instance *value)
{
    for (const struct hp_class *cls = value->object.cls; cls && cls->super; cls = cls->super) {
        const struct value_kind *kind =
            bsearch(cls->public.name, kinds, HP_COUNT(kinds), sizeof *kinds, compare_with_kind);
        if (kind) {
            value->seen_as = cls;
            return kind;
        }
    }
    return NULL;
}

static bool print_array(struct hp_text *text, const struct hp_object *array)
{
    enum hprof_type type = array->cls->public.element_type;
    if (!array->data || (type != HPROF_TYPE_CHAR && type != HPROF_TYPE_BYTE))
        return false;
    struct hp_string string = {array->data, 2 * (size_t)array->count, HPROF_ENCODING_UTF16_BE};
    if (type == HPROF_TYPE_CHAR || hp_bytes_as_string(array->data, array->count, false, &string))
        hp_text_string(text, string);
    else
        hp_text_hex(text, array->data, array->count);
    return true;
}

static bool print_instance(struct hp_text *text, struct hp_instance value)
{
    const char *endings[MAX_HOLDERS];
    size_t depth = 0;
    for (;;) {
        if (value.object.extras.tails[HP_EXTRA_TEXT].data && print_string(text, &value))
            break;
        const struct value_kind *kind = find_kind(&value);
        if (!kind || (kind->print && !kind->print(text, &value)))
            return false;
        if (kind->print)
            break;
        if (hp_instance_is_null(&value, "value")) {
            hp_text_printf(text, "%s", kind->if_null);
            break;
        }
        if (depth == MAX_HOLDERS || !hp_instance_follow(&value, "value", &value))
            return false;
        hp_text_printf(text, "%s", kind->before);
        endings[depth++] = kind->after;
    }
    while (depth)
        hp_text_printf(text, "%s", endings[--depth]);
    return true;
}

bool hp_value_text(const struct hprof_heap *heap, const struct hp_object *object,
                   struct hp_text *text)
{
    if (heap->file.redacted || object->as_class)
        return false;
    if (object->cls->public.element_type)
        return print_array(text, object);
    if (print_instance(text, (struct hp_instance){*object, object->cls}))
        return true;
    text->length = 0;
    if (text->capacity)
        *text->out = '\0';
    return false;
}
