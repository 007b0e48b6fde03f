/* The renderers that --format selects. */
#ifndef TOOLS_COMMON_RENDER_H
#define TOOLS_COMMON_RENDER_H

#include "common/output.h"

#define SCHEMA_VERSION 1

/* These are the only escape sequences in the text format. */
#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define MARKED "\033[1;33m"
#define RESET "\033[0m"

extern const struct renderer text_renderer, csv_renderer, json_renderer;

#endif
