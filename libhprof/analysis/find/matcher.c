#include "analysis/find/matcher.h"

#include "base/system.h"
#include "reader/text.h"
#include "store/bits.h"

#include <xxhash.h>

#define SET_WORDS (HP_MAX_INSTRUCTIONS / 64)
#define MAX_STATES 4096
#define MAX_TRANSITIONS (1 << 20)
#define MIN_STATES 8
#define HASH_SLOTS ((size_t)2 * MAX_STATES)
#define BYTE_VALUES 256
#define FIRST_UTF8_LEAD 0xc0
#define MAX_BMP 0xffff

/* The states with fixed numbers. A full cache is emptied of all others. */
enum {
    UNKNOWN,
    MATCHED,
    IDLE
};

/* The instructions at which the NFA waits for a character or for the end. */
struct state {
    uint64_t waiting[SET_WORDS];
};

struct hp_matcher {
    const struct hp_pattern *pattern;
    size_t words; /* So many words of a state are in use. */
    bool accepts_non_ascii;

    /* Characters that no set tells apart form a class. These are the lowest of each, in order. */
    HP_LIST(uint64_t) classes;
    uint32_t class_of[BYTE_VALUES];

    /* In the idle state no match has begun, and none begins without one of these bytes. */
    bool is_start_byte[BYTE_VALUES];
    unsigned start_bytes;
    uint8_t only_start_byte;

    struct state *states;
    uint32_t state_count, max_states, fixed_states;
    uint32_t initial;
    uint16_t *transitions; /* It has a state for each pair of a state and a class. */
    enum {
        END_UNKNOWN,
        END_FAILS,
        END_MATCHES
    } at_end[MAX_STATES];
    uint16_t slots[HASH_SLOTS];
};

/* ---- The NFA ---- */

/* Collects the instructions that are reached without consuming a character. */
struct closure {
    uint64_t seen[SET_WORDS];
    struct state state;
    bool at_begin, at_end, is_match;
};

static void follow(const struct hp_pattern *pattern, size_t first, struct closure *closure)
{
    uint16_t stack[HP_MAX_INSTRUCTIONS + 1]; /* Only a split pushes more than it pops. */
    size_t depth = 0;
    stack[depth++] = (uint16_t)first;
    while (depth) {
        uint16_t at = stack[--depth];
        if (hp_bit(closure->seen, at))
            continue;
        hp_bit_set(closure->seen, at);
        const struct hp_instruction *instruction = &pattern->code.items[at];
        enum hp_opcode opcode = instruction->opcode;
        closure->is_match |= opcode == HP_OP_MATCH;
        if (opcode == HP_OP_SET || opcode == HP_OP_END)
            hp_bit_set(closure->state.waiting, at);
        if (opcode == HP_OP_SPLIT || opcode == HP_OP_JUMP)
            stack[depth++] = (uint16_t)(at + instruction->jump);
        if (opcode == HP_OP_SPLIT || (opcode == HP_OP_BEGIN && closure->at_begin) ||
            (opcode == HP_OP_END && closure->at_end))
            stack[depth++] = at + 1;
    }
}

static bool accepts(const struct hp_pattern *pattern, size_t at, uint32_t code)
{
    const struct hp_instruction *instruction = &pattern->code.items[at];
    return instruction->range_count &&
           hp_ranges_contain(pattern->ranges.items + instruction->first_range,
                             instruction->range_count, code);
}

/* ---- The DFA ---- */

static uint16_t *slot_of(struct hp_matcher *matcher, const struct state *state)
{
    size_t bytes = matcher->words * sizeof *state->waiting;
    size_t at = XXH3_64bits(state, bytes) % HASH_SLOTS;
    while (matcher->slots[at] && memcmp(&matcher->states[matcher->slots[at]], state, bytes) != 0)
        at = (at + 1) % HASH_SLOTS;
    return &matcher->slots[at];
}

static uint32_t intern(struct hp_matcher *matcher, const struct closure *closure)
{
    if (closure->is_match)
        return MATCHED;
    uint16_t *slot = slot_of(matcher, &closure->state);
    if (!*slot) {
        *slot = (uint16_t)matcher->state_count++;
        matcher->states[*slot] = closure->state;
        matcher->at_end[*slot] = END_UNKNOWN;
    }
    return *slot;
}

static void forget_states(struct hp_matcher *matcher)
{
    size_t used = matcher->state_count * matcher->classes.count;
    memset(matcher->transitions, 0, used * sizeof *matcher->transitions);
    memset(matcher->slots, 0, sizeof matcher->slots);
    matcher->state_count = matcher->fixed_states;
    for (uint32_t state = IDLE; state < matcher->fixed_states; state++)
        *slot_of(matcher, &matcher->states[state]) = (uint16_t)state;
}

static uint32_t add_transition(struct hp_matcher *matcher, uint32_t from, uint32_t class)
{
    struct closure closure = {0};
    follow(matcher->pattern, 0, &closure); /* A match may begin anywhere. */
    for (size_t word = 0; word < matcher->words; word++) {
        for (uint64_t bits = matcher->states[from].waiting[word]; bits; bits &= bits - 1) {
            size_t at = word * 64 + (size_t)__builtin_ctzll(bits);
            if (accepts(matcher->pattern, at, (uint32_t)matcher->classes.items[class]))
                follow(matcher->pattern, at + 1, &closure);
        }
    }
    if (matcher->state_count == matcher->max_states) {
        forget_states(matcher);
        return intern(matcher, &closure);
    }
    uint32_t to = intern(matcher, &closure);
    matcher->transitions[from * matcher->classes.count + class] = (uint16_t)to;
    return to;
}

static bool matches_at_end(struct hp_matcher *matcher, uint32_t state)
{
    if (matcher->at_end[state] == END_UNKNOWN) {
        struct closure closure = {.at_end = true};
        for (size_t at = 0; at < matcher->pattern->code.count; at++)
            if (hp_bit(matcher->states[state].waiting, at))
                follow(matcher->pattern, at, &closure);
        matcher->at_end[state] = closure.is_match ? END_MATCHES : END_FAILS;
    }
    return matcher->at_end[state] == END_MATCHES;
}

/* ---- Preparing ---- */

static uint32_t find_class(const struct hp_matcher *matcher, uint32_t code)
{
    size_t up_to_code =
        hp_count_below(matcher->classes.items, matcher->classes.count, sizeof(uint64_t), code + 1);
    return (uint32_t)up_to_code - 1;
}

static bool make_classes(struct hp_matcher *matcher)
{
    const struct hp_char_set *ranges = &matcher->pattern->ranges;
    uint64_t *lowest = matcher->classes.items = hp_calloc(2 * ranges->count + 1, sizeof *lowest);
    if (!lowest)
        return false;
    for (size_t i = 0; i < ranges->count; i++) {
        lowest[2 * i + 1] = ranges->items[i].first;
        lowest[2 * i + 2] = ranges->items[i].last + 1;
        matcher->accepts_non_ascii |= ranges->items[i].last > HP_MAX_ASCII;
    }
    hp_sort(lowest, 2 * ranges->count + 1, sizeof *lowest, hp_compare_u64);
    size_t count = 1;
    for (size_t i = 1; i <= 2 * ranges->count; i++)
        if (lowest[i] != lowest[count - 1])
            lowest[count++] = lowest[i];
    matcher->classes.count = count;
    for (uint32_t code = 0; code < BYTE_VALUES; code++)
        matcher->class_of[code] = find_class(matcher, code);
    return true;
}

/* A character has its low byte in Latin-1 and UTF-16, and begins with a lead byte in UTF-8. */
static void add_start_bytes(struct hp_matcher *matcher, struct hp_char_range range)
{
    if (range.last > MAX_BMP || range.last - range.first >= BYTE_VALUES)
        range = (struct hp_char_range){0, BYTE_VALUES - 1};
    for (uint32_t code = range.first; code <= range.last; code++)
        matcher->is_start_byte[code % BYTE_VALUES] = true;
    /* Modified UTF-8 takes two bytes for NUL. */
    if (range.last > HP_MAX_ASCII || !range.first)
        memset(matcher->is_start_byte + FIRST_UTF8_LEAD, true, BYTE_VALUES - FIRST_UTF8_LEAD);
}

static void find_start_bytes(struct hp_matcher *matcher)
{
    const struct hp_pattern *pattern = matcher->pattern;
    for (size_t at = 0; at < pattern->code.count; at++) {
        const struct hp_instruction *instruction = &pattern->code.items[at];
        if (hp_bit(matcher->states[IDLE].waiting, at))
            for (uint32_t i = 0; i < instruction->range_count; i++)
                add_start_bytes(matcher, pattern->ranges.items[instruction->first_range + i]);
    }
    for (unsigned byte = 0; byte < BYTE_VALUES; byte++) {
        if (matcher->is_start_byte[byte]) {
            matcher->start_bytes++;
            matcher->only_start_byte = (uint8_t)byte;
        }
    }
}

static bool prepare(struct hp_matcher *matcher)
{
    if (!make_classes(matcher))
        return false;
    size_t classes = matcher->classes.count;
    matcher->max_states =
        (uint32_t)hp_max(MIN_STATES, hp_min(MAX_STATES, MAX_TRANSITIONS / classes));
    matcher->states = hp_calloc(matcher->max_states, sizeof *matcher->states);
    matcher->transitions = hp_calloc(matcher->max_states * classes, sizeof *matcher->transitions);
    if (!matcher->states || !matcher->transitions)
        return false;
    struct closure idle = {0}, initial = {.at_begin = true};
    follow(matcher->pattern, 0, &idle);
    follow(matcher->pattern, 0, &initial);
    matcher->state_count = IDLE;
    intern(matcher, &idle);
    matcher->initial = intern(matcher, &initial);
    matcher->fixed_states = matcher->state_count;
    find_start_bytes(matcher);
    return true;
}

struct hp_matcher *hp_matcher_create(const struct hp_pattern *pattern)
{
    struct hp_matcher *matcher = hp_calloc(1, sizeof *matcher);
    if (!matcher)
        return NULL;
    matcher->pattern = pattern;
    matcher->words = (pattern->code.count + 63) / 64;
    if (prepare(matcher))
        return matcher;
    hp_matcher_free(matcher);
    return NULL;
}

void hp_matcher_free(struct hp_matcher *matcher)
{
    if (!matcher)
        return;
    free(matcher->classes.items);
    free(matcher->states);
    free(matcher->transitions);
    free(matcher);
}

/* ---- Matching ---- */

HP_INLINE const uint8_t *find_start_byte(const struct hp_matcher *matcher, const uint8_t *at,
                                         const uint8_t *end)
{
    if (!matcher->start_bytes)
        return end;
    if (matcher->start_bytes == 1) {
        at = memchr(at, matcher->only_start_byte, (size_t)(end - at));
        return at ? at : end;
    }
    while (at < end && !matcher->is_start_byte[*at])
        at++;
    return at;
}

HP_INLINE uint32_t take_class(const struct hp_matcher *matcher, struct hp_text_input *input,
                              bool is_utf16)
{
    if (!is_utf16 && (*input->at <= HP_MAX_ASCII || input->encoding == HPROF_ENCODING_LATIN1))
        return matcher->class_of[*input->at++];
    struct hp_text_input rest = *input; /* The copy lets `input` stay in registers. */
    uint32_t code = hp_text_next(&rest);
    input->at = rest.at;
    return code < BYTE_VALUES ? matcher->class_of[code] : find_class(matcher, code);
}

bool hp_match(struct hp_matcher *matcher, const struct hp_string *text, size_t *end)
{
    struct hp_text_input input = {text->data, text->data + text->bytes, text->encoding};
    bool is_utf16 = hp_is_utf16(text->encoding);
    uint32_t state = matcher->initial;
    while (state != MATCHED && input.at < input.end) {
        if (state == IDLE) {
            input.at = find_start_byte(matcher, input.at, input.end);
            if (input.at == input.end)
                break;
            input.at -= is_utf16 && (input.at - text->data) % 2;
        }
        uint32_t class = take_class(matcher, &input, is_utf16);
        uint32_t next = matcher->transitions[state * matcher->classes.count + class];
        state = HP_LIKELY(next != UNKNOWN) ? next : add_transition(matcher, state, class);
    }
    *end = (size_t)(input.at - text->data);
    return state == MATCHED || matches_at_end(matcher, state);
}

static bool is_ascii(const struct hp_string *text)
{
    for (size_t i = 0; i < text->bytes; i++)
        if (text->data[i] > HP_MAX_ASCII)
            return false;
    return true;
}

static bool match_utf16(struct hp_matcher *matcher, struct hp_string *text, size_t *end)
{
    /* Each ASCII character has a zero byte in UTF-16. */
    if (!matcher->pattern->names_non_ascii && !memchr(text->data, 0, text->bytes))
        return false;
    for (size_t skipped = 0; skipped < 2 && skipped < text->bytes; skipped++) {
        static const enum hprof_encoding orders[] = {HPROF_ENCODING_UTF16_LE,
                                                     HPROF_ENCODING_UTF16_BE};
        for (size_t i = 0; i < HP_COUNT(orders); i++) {
            struct hp_string units = {text->data + skipped, (text->bytes - skipped) / 2 * 2,
                                      orders[i]};
            if (units.bytes && hp_match(matcher, &units, end)) {
                *text = units;
                return true;
            }
        }
    }
    return false;
}

bool hp_match_bytes(struct hp_matcher *matcher, struct hp_string *text, size_t *end)
{
    /* Most arrays lack the first character of the pattern in every encoding. */
    const uint8_t *last = text->data + text->bytes;
    if (matcher->initial == IDLE && find_start_byte(matcher, text->data, last) == last &&
        !matches_at_end(matcher, IDLE))
        return false;
    text->encoding = HPROF_ENCODING_UTF8;
    if (matcher->accepts_non_ascii && !is_ascii(text) && hp_match(matcher, text, end))
        return true;
    text->encoding = HPROF_ENCODING_LATIN1;
    return hp_match(matcher, text, end) || match_utf16(matcher, text, end);
}
