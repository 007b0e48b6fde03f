/* Macros that all files of the tools may use. */
#ifndef TOOLS_COMMON_MACROS_H
#define TOOLS_COMMON_MACROS_H

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))

#endif
