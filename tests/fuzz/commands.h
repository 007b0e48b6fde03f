/*
 * Runs the tools' commands inside this process, which is a hundred times quicker under the
 * sanitizers than starting them. The fuzzers and the sweeps share it.
 */
#ifndef TESTS_FUZZ_COMMANDS_H
#define TESTS_FUZZ_COMMANDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each is a tool's name and its words. FILE and ID stand for those of a run. */
extern const char *const command_lines[];
extern const size_t command_line_count;

/* The main() of each tool. */
int hprof_stat_main(int argc, char **argv);
int hprof_dump_main(int argc, char **argv);

/* Returns the exit status. `options` are further words. */
int run_command(const char *line, const char *file, uint64_t id, const char *options);

/* A name for these bytes, which replace those of the previous call. */
const char *as_file(const void *bytes, size_t length);
/* All of a file, which the caller frees. Aborts on failure, as the next one does. */
uint8_t *read_file(const char *path, size_t *length);
void write_file(const char *path, const void *bytes, size_t length);

/* Turns standard output into a file in memory. hash_output() empties it. */
void capture_output(void);
uint64_t hash_output(void);

#endif
