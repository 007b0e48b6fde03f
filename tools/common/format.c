#include "common/format.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* An amount from here on would be printed as 1024.0, so it takes the next unit. */
#define NEXT_UNIT_FROM 1023.95
/* A smaller share would be printed as 0.0%. */
#define MIN_PRINTED_SHARE 0.0005

static char *put_decimal(char *out, uint64_t number)
{
    size_t length = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        length++;
    for (size_t i = length; i--; number /= 10)
        out[i] = (char)('0' + number % 10);
    return out + length;
}

static char *put_id(char *out, uint64_t id)
{
    size_t bits = (size_t)(64 - __builtin_clzll(id | 1));
    size_t length = (bits + 3) / 4;
    *out++ = '0';
    *out++ = 'x';
    for (size_t i = length; i--; id >>= 4)
        out[i] = "0123456789abcdef"[id & 15];
    return out + length;
}

static char *put_grouped(char *out, uint64_t number)
{
    char digits[20];
    size_t length = put_decimal(digits, number) - digits;
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return out;
}

static char *put_size(char *out, uint64_t bytes)
{
    if (bytes < 1024)
        return stpcpy(put_decimal(out, bytes), " B");
    const char *unit = "KMGTPE";
    double amount = (double)bytes / 1024;
    for (; unit[1] && amount >= NEXT_UNIT_FROM; unit++)
        amount /= 1024;
    return out + sprintf(out, "%.1f %ciB", amount, *unit);
}

static char *put_percentage(char *out, double share)
{
    if (share > 0 && share < MIN_PRINTED_SHARE)
        return stpcpy(out, "<0.1%");
    return out + sprintf(out, "%.1f%%", share * 100);
}

static char *put_real(char *out, double value)
{
    int length = 0;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        length = sprintf(out, "%.*g", digits, value);
        if (strtod(out, NULL) == value)
            break;
    }
    return strpbrk(out, ".e") ? out + length : stpcpy(out + length, ".0");
}

static char *put_sign(char *out, int64_t value, bool plus)
{
    if (value < 0 || (plus && value > 0))
        *out++ = value < 0 ? '-' : '+';
    return out;
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

struct cell_string format_cell(struct cell cell)
{
    struct cell_string string = {""};
    char *out = string.text;
    switch (cell.kind) {
    case CELL_ABSENT:
    case CELL_TEXT:
        break;
    case CELL_COUNT:
        put_grouped(out, cell.number);
        break;
    case CELL_BYTES:
        put_size(out, cell.number);
        break;
    case CELL_ID:
        put_id(out, cell.number);
        break;
    case CELL_COUNT_DELTA:
        put_grouped(put_sign(out, cell.integer, true), magnitude(cell.integer));
        break;
    case CELL_BYTES_DELTA:
        put_size(put_sign(out, cell.integer, true), magnitude(cell.integer));
        break;
    case CELL_INTEGER:
        put_decimal(put_sign(out, cell.integer, false), magnitude(cell.integer));
        break;
    case CELL_SHARE:
        put_percentage(out, cell.share);
        break;
    case CELL_FLAG:
        stpcpy(out, cell.number ? "yes" : "no");
        break;
    case CELL_REAL:
        put_real(out, cell.real);
        break;
    }
    return string;
}

void format_cell_exact(struct buffer *buffer, const struct cell *cell)
{
    char *out = buffer_room(buffer, sizeof(struct cell_string));
    switch (cell->kind) {
    case CELL_ABSENT:
    case CELL_TEXT:
        break;
    case CELL_COUNT:
    case CELL_BYTES:
        out = put_decimal(out, cell->number);
        break;
    case CELL_ID:
        out = put_id(out, cell->number);
        break;
    case CELL_COUNT_DELTA:
    case CELL_BYTES_DELTA:
    case CELL_INTEGER:
        out = put_decimal(put_sign(out, cell->integer, false), magnitude(cell->integer));
        break;
    case CELL_SHARE:
        out += sprintf(out, "%.6f", cell->share);
        break;
    case CELL_FLAG:
        out = stpcpy(out, cell->number ? "true" : "false");
        break;
    case CELL_REAL:
        out = put_real(out, cell->real);
        break;
    }
    buffer->length = out - buffer->bytes;
}
