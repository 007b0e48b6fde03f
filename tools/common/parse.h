/* Parses values as people type them. Each parser consumes the whole text or returns false. */
#ifndef TOOLS_COMMON_PARSE_H
#define TOOLS_COMMON_PARSE_H

#include <stdbool.h>
#include <stdint.h>

/* Parses a decimal number, which may have commas or underscores between the thousands. */
bool parse_count(const char *text, uint64_t *count);
/* Parses 4096, 512M, 1.5gb or "1 GiB". Every unit is a power of 1024, as for java -Xmx. */
bool parse_size(const char *text, uint64_t *bytes);
/* Parses a hexadecimal number, which may begin with 0x or @. */
bool parse_id(const char *text, uint64_t *id);
/* Finds the position of `text` among the words of "one|two|three", ignoring letter case. */
bool parse_choice(const char *text, const char *choices, uint64_t *position);

#endif
