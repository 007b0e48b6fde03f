/* Compares the dumps of a command by owner, for `diff` and `report`. */
#ifndef TOOLS_HPROF_STAT_GROWTH_H
#define TOOLS_HPROF_STAT_GROWTH_H

#include "common/call.h"

/* It starts zeroed, and must be closed even if reading fails. */
struct growth {
    struct hprof_series *series;
    const struct hprof_series_summary *summary;
};

/* Prints an error and returns EXIT_USAGE if standard input is named more than once. */
enum exit_status growth_check_operands(const struct call *call);
/*
 * Reads the dumps that the operands name. Each is closed before the next is analyzed, and the last
 * stays open. If this prints an error and returns false, return EXIT_FAILED.
 */
bool growth_read(struct growth *growth, struct call *call, bool no_values);
void growth_close(struct growth *growth);

/* Returns the owner with the largest growth in bytes, whatever its trend, or NULL if none grew. */
const struct hprof_owner_growth *growth_largest(const struct growth *growth);

/* Notes the dumps that are out of order or of another program. */
void growth_warn(const struct growth *growth, struct call *call, struct output *output);
/* Lists the owners and their details. With `all`, even those that hardly changed are listed. */
void growth_list(const struct growth *growth, struct output *output, uint64_t limit, bool all);
/* Lists a few owners that grew, in the text format only. */
void growth_list_briefly(const struct growth *growth, struct output *output);

#endif
