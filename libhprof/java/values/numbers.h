/* Prints big numbers, adders, atomic flags and UUIDs. */
#ifndef HP_JAVA_VALUES_NUMBERS_H
#define HP_JAVA_VALUES_NUMBERS_H

#include "java/values/fields.h"

/* Converting to decimal takes quadratic time, so a number of more than 8,192 bits has no text. */
hp_print_fn hp_print_big_integer, hp_print_big_decimal;
hp_print_fn hp_print_long_adder, hp_print_atomic_boolean, hp_print_uuid;

#endif
