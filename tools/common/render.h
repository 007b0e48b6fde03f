/* The renderers that --format selects. */
#ifndef TOOLS_COMMON_RENDER_H
#define TOOLS_COMMON_RENDER_H

#include "common/output.h"

#define SCHEMA_VERSION 1

extern const struct renderer text_renderer, csv_renderer, json_renderer;

#endif
