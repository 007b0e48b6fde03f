#include "java/values/times.h"

#include <inttypes.h>

#define NANOS_PER_SECOND 1000000000
#define NANOS_PER_MILLI 1000000
#define NANOS_PER_MICRO 1000
#define MILLIS_PER_SECOND 1000
#define SECONDS_PER_DAY 86400
#define DAYS_PER_400_YEARS 146097
#define DAYS_PER_CENTURY 36524
#define DAYS_PER_4_YEARS 1461
#define DAYS_FROM_EPOCH_TO_MARCH_2000 11017

/* Both round towards minus infinity. The divisor is positive. */
static int64_t floor_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static int32_t floor_modulo(int64_t number, int32_t divisor)
{
    return (int32_t)((number % divisor + divisor) % divisor);
}

static bool read_nanos(const struct hp_instance *value, const char *name, int32_t *nanos)
{
    return hp_instance_int(value, name, nanos) && *nanos >= 0 && *nanos < NANOS_PER_SECOND;
}

static void print_year(struct hp_text *text, int64_t year)
{
    hp_text_printf(text, "%s%.4" PRId64, year > 9999 ? "+" : "", year);
}

/* Prints three, six or nine digits, whichever is the fewest that lose nothing. */
static void print_fraction(struct hp_text *text, int32_t nanos)
{
    if (nanos % NANOS_PER_MICRO)
        hp_text_printf(text, ".%09" PRId32, nanos);
    else if (nanos % NANOS_PER_MILLI)
        hp_text_printf(text, ".%06" PRId32, nanos / NANOS_PER_MICRO);
    else if (nanos)
        hp_text_printf(text, ".%03" PRId32, nanos / NANOS_PER_MILLI);
}

/* Years are counted from March, so that each period ends with its leap day, if it has one. */
static void print_epoch_day(struct hp_text *text, int64_t epoch_day)
{
    static const int month_lengths[] = {31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31, 29};
    int64_t days = epoch_day - DAYS_FROM_EPOCH_TO_MARCH_2000;
    int64_t year = 2000 + 400 * floor_divide(days, DAYS_PER_400_YEARS);
    int day = floor_modulo(days, DAYS_PER_400_YEARS);
    int centuries = day / DAYS_PER_CENTURY < 3 ? day / DAYS_PER_CENTURY : 3;
    day -= centuries * DAYS_PER_CENTURY;
    year += 100 * centuries + 4 * (day / DAYS_PER_4_YEARS);
    day %= DAYS_PER_4_YEARS;
    int years = day / 365 < 3 ? day / 365 : 3;
    day -= years * 365;
    int month = 0;
    while (month < 11 && day >= month_lengths[month])
        day -= month_lengths[month++];
    print_year(text, year + years + (month >= 10));
    hp_text_printf(text, "-%02d-%02d", (month + 2) % 12 + 1, day + 1);
}

static void print_epoch_second(struct hp_text *text, int64_t seconds, int32_t nanos)
{
    int second = floor_modulo(seconds, SECONDS_PER_DAY);
    print_epoch_day(text, floor_divide(seconds, SECONDS_PER_DAY));
    hp_text_printf(text, "T%02d:%02d:%02d", second / 3600, second / 60 % 60, second % 60);
    print_fraction(text, nanos);
    hp_text_printf(text, "Z");
}

static void print_epoch_milli(struct hp_text *text, int64_t millis)
{
    print_epoch_second(text, floor_divide(millis, MILLIS_PER_SECOND),
                       floor_modulo(millis, MILLIS_PER_SECOND) * NANOS_PER_MILLI);
}

bool hp_print_instant(struct hp_text *text, const struct hp_instance *value)
{
    int64_t seconds;
    int32_t nanos;
    if (!hp_instance_long(value, "seconds", &seconds) || !read_nanos(value, "nanos", &nanos))
        return false;
    print_epoch_second(text, seconds, nanos);
    return true;
}

/* ---- Amounts of time ---- */

bool hp_print_duration(struct hp_text *text, const struct hp_instance *value)
{
    int64_t seconds;
    int32_t nanos;
    if (!hp_instance_long(value, "seconds", &seconds) || !read_nanos(value, "nanos", &nanos))
        return false;
    /* The nanoseconds always count forwards, but each printed part has the sign of the whole. */
    const char *sign = seconds < 0 ? "-" : "";
    uint64_t whole = seconds < 0 ? 0 - (uint64_t)seconds : (uint64_t)seconds;
    if (seconds < 0 && nanos) {
        whole--;
        nanos = NANOS_PER_SECOND - nanos;
    }
    hp_text_printf(text, "PT");
    if (whole / 3600)
        hp_text_printf(text, "%s%" PRIu64 "H", sign, whole / 3600);
    if (whole / 60 % 60)
        hp_text_printf(text, "%s%" PRIu64 "M", sign, whole / 60 % 60);
    if (whole && whole % 60 == 0 && !nanos)
        return true;
    hp_text_printf(text, "%s%" PRIu64, sign, whole % 60);
    int digits = 9;
    for (; nanos && nanos % 10 == 0; nanos /= 10)
        digits--;
    if (nanos)
        hp_text_printf(text, ".%0*" PRId32, digits, nanos);
    hp_text_printf(text, "S");
    return true;
}

bool hp_print_period(struct hp_text *text, const struct hp_instance *value)
{
    int32_t years, months, days;
    if (!hp_instance_int(value, "years", &years) || !hp_instance_int(value, "months", &months) ||
        !hp_instance_int(value, "days", &days))
        return false;
    hp_text_printf(text, "P");
    if (years)
        hp_text_printf(text, "%" PRId32 "Y", years);
    if (months)
        hp_text_printf(text, "%" PRId32 "M", months);
    if (days || (!years && !months))
        hp_text_printf(text, "%" PRId32 "D", days);
    return true;
}

/* ---- Dates and times of day ---- */

static bool print_two_digits(struct hp_text *text, const struct hp_instance *value,
                             const char *before, const char *name)
{
    int32_t number;
    if (!hp_instance_int(value, name, &number))
        return false;
    hp_text_printf(text, "%s%02" PRId32, before, number);
    return true;
}

bool hp_print_year(struct hp_text *text, const struct hp_instance *value)
{
    int32_t year;
    if (!hp_instance_int(value, "year", &year))
        return false;
    hp_text_printf(text, "%" PRId32, year);
    return true;
}

bool hp_print_year_month(struct hp_text *text, const struct hp_instance *value)
{
    int32_t year;
    if (!hp_instance_int(value, "year", &year))
        return false;
    hp_text_printf(text, "%.4" PRId32, year);
    return print_two_digits(text, value, "-", "month");
}

bool hp_print_month_day(struct hp_text *text, const struct hp_instance *value)
{
    return print_two_digits(text, value, "--", "month") &&
           print_two_digits(text, value, "-", "day");
}

bool hp_print_local_date(struct hp_text *text, const struct hp_instance *value)
{
    int32_t year;
    if (!hp_instance_int(value, "year", &year))
        return false;
    print_year(text, year);
    return print_two_digits(text, value, "-", "month") && print_two_digits(text, value, "-", "day");
}

bool hp_print_local_time(struct hp_text *text, const struct hp_instance *value)
{
    int32_t second, nanos;
    if (!hp_instance_int(value, "second", &second) || !read_nanos(value, "nano", &nanos))
        return false;
    if (!print_two_digits(text, value, "", "hour") || !print_two_digits(text, value, ":", "minute"))
        return false;
    if (second || nanos)
        hp_text_printf(text, ":%02" PRId32, second);
    print_fraction(text, nanos);
    return true;
}

bool hp_print_local_date_time(struct hp_text *text, const struct hp_instance *value)
{
    if (!hp_print_field(text, value, "date", hp_print_local_date))
        return false;
    hp_text_printf(text, "T");
    return hp_print_field(text, value, "time", hp_print_local_time);
}

bool hp_print_zone(struct hp_text *text, const struct hp_instance *value)
{
    return hp_print_string_field(text, value, "", "id", "");
}

bool hp_print_offset_time(struct hp_text *text, const struct hp_instance *value)
{
    return hp_print_field(text, value, "time", hp_print_local_time) &&
           hp_print_field(text, value, "offset", hp_print_zone);
}

bool hp_print_offset_date_time(struct hp_text *text, const struct hp_instance *value)
{
    return hp_print_field(text, value, "dateTime", hp_print_local_date_time) &&
           hp_print_field(text, value, "offset", hp_print_zone);
}

bool hp_print_zoned_date_time(struct hp_text *text, const struct hp_instance *value)
{
    struct hp_instance offset, zone;
    if (!hp_instance_follow(value, "offset", &offset) || !hp_instance_follow(value, "zone", &zone))
        return false;
    if (!hp_print_offset_date_time(text, value))
        return false;
    return zone.object.id == offset.object.id || hp_print_string_field(text, &zone, "[", "id", "]");
}

/* ---- The classes from before java.time ---- */

/* After a call of a setter, the milliseconds are out of date until the Date is next read. */
static bool read_date(const struct hp_instance *value, int64_t *millis)
{
    struct hp_instance parts;
    int32_t is_normalized;
    if (hp_instance_follow(value, "cdate", &parts) &&
        hp_instance_int(&parts, "normalized", &is_normalized) && !is_normalized)
        return false;
    return hp_instance_long(value, "fastTime", millis) ||
           hp_instance_long(value, "milliseconds", millis);
}

bool hp_print_date(struct hp_text *text, const struct hp_instance *value)
{
    int64_t millis;
    if (!read_date(value, &millis))
        return false;
    print_epoch_milli(text, millis);
    return true;
}

bool hp_print_timestamp(struct hp_text *text, const struct hp_instance *value)
{
    int64_t millis;
    int32_t nanos;
    if (!read_date(value, &millis) || !read_nanos(value, "nanos", &nanos))
        return false;
    print_epoch_second(text, floor_divide(millis, MILLIS_PER_SECOND), nanos);
    return true;
}

bool hp_print_calendar(struct hp_text *text, const struct hp_instance *value)
{
    int64_t millis;
    int32_t is_set;
    if (!hp_instance_int(value, "isTimeSet", &is_set) || !is_set)
        return false;
    if (!hp_instance_long(value, "time", &millis))
        return false;
    print_epoch_milli(text, millis);
    return true;
}
