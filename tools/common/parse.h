/* Values as people type them. Each parser takes the whole text or returns false. */
#ifndef TOOLS_COMMON_PARSE_H
#define TOOLS_COMMON_PARSE_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal, with or without commas or underscores between thousands. */
bool parse_count(const char *text, uint64_t *count);
/* 4096, 512M, 1.5gb or "1 GiB". Every unit is a power of 1024, as for java -Xmx. */
bool parse_size(const char *text, uint64_t *bytes);
/* Hexadecimal, with or without 0x or @ in front. */
bool parse_id(const char *text, uint64_t *id);
/* The position of `text` among the words of "one|two|three", in any letter case. */
bool parse_choice(const char *text, const char *choices, uint64_t *position);

#endif
