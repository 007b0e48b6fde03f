/*
 * The saved index. The first byte picks a command, and each further four make one change to a good
 * index. It is only a cache, so the answer must stay the same.
 */
#include "base/bytes.h"
#include "fuzz/commands.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <unistd.h>

#define DUMP "indexed.hprof"
#define INDEX DUMP ".hprof-index"
#define BLOCK 4096

static uint8_t *good;
static size_t saved_length, good_length;
static uint64_t answers[256];

static uint64_t answer(size_t command)
{
    int status = run_command(command_lines[command], DUMP, 0x1100, "--threads 1");
    return hash_output() + (uint64_t)status;
}

/* Not in LLVMFuzzerInitialize(), since libFuzzer redirects the output after that. */
static void prepare(void)
{
    capture_output();
    unlink(INDEX);
    for (size_t i = 0; i < command_line_count; i++)
        answers[i] = answer(i);
    good = read_file(INDEX, &saved_length);
    /* The changes work on whole blocks. */
    good_length = hp_align(saved_length, BLOCK);
}

/* A change is a block, an offset within it and an operation in 4 bits, then a value. */
static size_t change(uint8_t *index, size_t length, const uint8_t *how)
{
    size_t block = how[0] * BLOCK % good_length, at = block + hp_load16(how + 1) % BLOCK;
    switch (how[1] >> 4) {
    case 15:
        return at;
    case 14:
        memmove(index + block, index + how[3] * BLOCK % good_length, BLOCK);
        return length;
    case 13:
        memset(index + at, how[3], block + BLOCK - at);
        return length;
    default:
        index[at] ^= how[3];
        return length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!good)
        prepare();
    uint8_t *index = size ? calloc(1, good_length) : NULL;
    if (!index)
        return 0;
    size_t length = good_length, command = data[0] % command_line_count;
    memcpy(index, good, saved_length);
    for (size_t at = 1; at + 4 <= size; at += 4)
        length = change(index, length, data + at);
    write_file(INDEX, index, length);
    free(index);
    if (answer(command) != answers[command])
        abort();
    return 0;
}
