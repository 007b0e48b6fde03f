#include "analysis/find/pattern.h"

#include "base/error.h"
#include "base/host.h"
#include "reader/text.h"

#include <ctype.h>

#define MAX_PATTERN_BYTES 4096
#define MAX_NESTING 64
#define MAX_REPEAT 1000
#define UNBOUNDED UINT32_MAX
#define NO_CHARACTER UINT32_MAX /* An escape such as \d stands for a set instead. */

struct compiler {
    const char *text, *at, *end;
    struct hp_pattern *pattern;
    struct hprof_error *error;
    struct hp_char_set set; /* This is the set that is being read. */
    bool ignore_case;
    locale_t locale;
    unsigned nesting;
};

/* Each name is followed by the first and last character of each of its ranges. */
static const struct named_set {
    const char *name, *bounds;
} named_sets[] = {
    {"d", "09"},
    {"w", "09AZ__az"},
    {"s", "\t\r  "},
    {"[:digit:]", "09"},
    {"[:alpha:]", "AZaz"},
    {"[:alnum:]", "09AZaz"},
    {"[:upper:]", "AZ"},
    {"[:lower:]", "az"},
    {"[:space:]", "\t\r  "},
    {"[:blank:]", "\t\t  "},
    {"[:xdigit:]", "09AFaf"},
    {"[:print:]", " ~"},
    {"[:graph:]", "!~"},
    {"[:punct:]", "!/:@[`{~"},
};

static bool reject(const struct compiler *compiler, const char *problem)
{
    return hp_fail(compiler->error, HPROF_ERROR_MISUSE, "bad pattern near position %td: %s",
                   (ptrdiff_t)hp_max(1, compiler->at - compiler->text), problem);
}

static bool skip(struct compiler *compiler, const char *wanted)
{
    if (strncmp(compiler->at, wanted, strlen(wanted)) != 0)
        return false;
    compiler->at += strlen(wanted);
    return true;
}

/* ---- Instructions ---- */

static bool insert(struct compiler *compiler, size_t position, struct hp_instruction instruction)
{
    struct hp_pattern *pattern = compiler->pattern;
    if (pattern->code.count == HP_MAX_INSTRUCTIONS)
        return reject(compiler, "it is too long or repeats too much; search for a part of it");
    if (!HP_PUSH(&pattern->code, instruction))
        return hp_fail_memory(compiler->error);
    struct hp_instruction *at = pattern->code.items + position;
    memmove(at + 1, at, (pattern->code.count - 1 - position) * sizeof *at);
    *at = instruction;
    return true;
}

static size_t here(const struct compiler *compiler)
{
    return compiler->pattern->code.count;
}

static bool emit(struct compiler *compiler, enum hp_opcode opcode, ptrdiff_t jump)
{
    return insert(compiler, here(compiler), (struct hp_instruction){opcode, .jump = (int32_t)jump});
}

/* Lets a match bypass everything from `start` on, and `more` instructions that are yet to come. */
static bool make_optional(struct compiler *compiler, size_t start, size_t more)
{
    int32_t jump = (int32_t)(here(compiler) - start + 1 + more);
    return insert(compiler, start, (struct hp_instruction){HP_OP_SPLIT, .jump = jump});
}

static bool emit_set(struct compiler *compiler, bool is_negated)
{
    struct hp_char_set *set = &compiler->set, *all = &compiler->pattern->ranges;
    if (compiler->ignore_case && !hp_char_set_add_cases(set, compiler->locale))
        return hp_fail_memory(compiler->error);
    if (is_negated && !hp_char_set_invert(set))
        return hp_fail_memory(compiler->error);
    hp_char_set_normalize(set);
    struct hp_instruction instruction = {HP_OP_SET, 0, (uint32_t)all->count, (uint32_t)set->count};
    if (!HP_APPEND(all, set->items, set->count))
        return hp_fail_memory(compiler->error);
    set->count = 0;
    return insert(compiler, here(compiler), instruction);
}

/* ---- Characters and sets ---- */

static bool add_range(struct compiler *compiler, uint32_t first, uint32_t last)
{
    compiler->pattern->names_non_ascii |= last > HP_MAX_ASCII;
    if (last > HP_MAX_ASCII && compiler->ignore_case && !compiler->locale)
        return hp_fail(
            compiler->error, HPROF_ERROR_UNSUPPORTED,
            "ignoring the case of letters beyond ASCII needs the locale " HP_UTF8_LOCALE);
    return hp_char_set_add(&compiler->set, first, last) || hp_fail_memory(compiler->error);
}

static bool add_named_set(struct compiler *compiler, const char *bounds, bool is_negated)
{
    uint32_t next = 0;
    for (; *bounds; bounds += 2) {
        uint32_t first = (uint8_t)bounds[0], last = (uint8_t)bounds[1];
        if (!add_range(compiler, is_negated ? next : first, is_negated ? first - 1 : last))
            return false;
        next = last + 1;
    }
    if (is_negated && !hp_char_set_add(&compiler->set, next, HP_MAX_CODE_POINT))
        return hp_fail_memory(compiler->error);
    return true;
}

static bool read_plain(struct compiler *compiler, uint32_t *code)
{
    struct hp_text_input input = {(const uint8_t *)compiler->at, (const uint8_t *)compiler->end,
                                  HPROF_ENCODING_UTF8};
    *code = hp_text_next(&input);
    bool is_valid = *code != HP_REPLACEMENT_CHARACTER ||
                    !strncmp(compiler->at, HP_REPLACEMENT_UTF8, strlen(HP_REPLACEMENT_UTF8));
    compiler->at = (const char *)input.at;
    return is_valid || reject(compiler, "it is not valid UTF-8");
}

static bool read_hexadecimal(struct compiler *compiler, unsigned digits, uint32_t *code)
{
    for (*code = 0; digits; digits--, compiler->at++) {
        int digit = tolower((unsigned char)*compiler->at);
        if (!isxdigit(digit))
            return reject(compiler, "\\x takes two hexadecimal digits, and \\u four");
        *code = *code << 4 | (uint32_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    }
    return true;
}

/* Reads a character or an escape. One that names a set is added at once, and gives NO_CHARACTER. */
static bool read_character(struct compiler *compiler, uint32_t *code)
{
    static const char letters[] = "fnrt", controls[] = "\f\n\r\t";
    *code = NO_CHARACTER;
    if (!skip(compiler, "\\"))
        return read_plain(compiler, code);
    unsigned char letter = (unsigned char)*compiler->at;
    if (!letter)
        return reject(compiler, "it ends with a backslash");
    if (letter > HP_MAX_ASCII || !isalnum(letter))
        return read_plain(compiler, code);
    compiler->at++;
    if (letter == 'x' || letter == 'u')
        return read_hexadecimal(compiler, letter == 'x' ? 2 : 4, code);
    const char *control = strchr(letters, letter);
    if (control) {
        *code = (uint8_t)controls[control - letters];
        return true;
    }
    for (size_t i = 0; i < HP_COUNT(named_sets); i++)
        if (*named_sets[i].name == tolower(letter))
            return add_named_set(compiler, named_sets[i].bounds, isupper(letter));
    return reject(compiler,
                  "the escapes with a letter or digit are \\d \\w \\s \\D \\W \\S \\f \\n "
                  "\\r \\t \\xHH and \\uHHHH");
}

static bool read_set_member(struct compiler *compiler)
{
    for (size_t i = 0; i < HP_COUNT(named_sets); i++)
        if (*named_sets[i].name == '[' && skip(compiler, named_sets[i].name))
            return add_named_set(compiler, named_sets[i].bounds, false);
    if (skip(compiler, "[:"))
        return reject(compiler, "expected a class of characters such as [:alpha:]");
    uint32_t first, last;
    if (!read_character(compiler, &first))
        return false;
    if (first == NO_CHARACTER)
        return true;
    if (compiler->at[0] != '-' || !compiler->at[1] || compiler->at[1] == ']')
        return add_range(compiler, first, first);
    compiler->at++;
    if (!read_character(compiler, &last))
        return false;
    if (last == NO_CHARACTER || last < first)
        return reject(compiler, "a range must run from a lower character to a higher one");
    return add_range(compiler, first, last);
}

static bool read_set(struct compiler *compiler)
{
    bool is_negated = skip(compiler, "^");
    do {
        if (!*compiler->at)
            return reject(compiler, "a '[' has no ']'");
        if (!read_set_member(compiler))
            return false;
    } while (!skip(compiler, "]"));
    return emit_set(compiler, is_negated);
}

/* ---- Repetition ---- */

static bool read_count(struct compiler *compiler, uint32_t *count)
{
    const char *first = compiler->at;
    for (*count = 0; isdigit((unsigned char)*compiler->at) && *count <= MAX_REPEAT; compiler->at++)
        *count = *count * 10 + (uint32_t)(*compiler->at - '0');
    return compiler->at > first && *count <= MAX_REPEAT;
}

static bool read_bounds(struct compiler *compiler, uint32_t *min, uint32_t *max)
{
    char symbol = *compiler->at++;
    *min = symbol == '+';
    *max = symbol == '?' ? 1 : UNBOUNDED;
    if (symbol != '{')
        return true;
    bool is_valid = read_count(compiler, min);
    if (!skip(compiler, ","))
        *max = *min;
    else if (*compiler->at != '}')
        is_valid &= read_count(compiler, max);
    if (!is_valid || !skip(compiler, "}") || *min > *max)
        return reject(compiler, "expected {N}, {N,} or {N,M}, with N <= M <= 1000");
    return true;
}

/* The instructions from `start` on become `max` copies, or a loop after the `min` required. */
static bool repeat(struct compiler *compiler, size_t start, uint32_t min, uint32_t max)
{
    size_t length = here(compiler) - start;
    if (!max || !length) {
        compiler->pattern->code.count = start;
        return true;
    }
    uint32_t copies = max == UNBOUNDED ? (uint32_t)hp_max(min, 1) : max;
    for (uint32_t copy = 1; copy < copies; copy++) {
        if (copy >= min &&
            !emit(compiler, HP_OP_SPLIT, (ptrdiff_t)((copies - copy) * (length + 1))))
            return false;
        for (size_t i = 0; i < length; i++)
            if (!insert(compiler, here(compiler), compiler->pattern->code.items[start + i]))
                return false;
    }
    if (max == UNBOUNDED && !emit(compiler, HP_OP_SPLIT, -(ptrdiff_t)length))
        return false;
    return min || make_optional(compiler, start, 0);
}

/* ---- Expressions ---- */

static bool read_alternatives(struct compiler *compiler);

static bool is_quantifier(const char *at)
{
    return *at == '*' || *at == '+' || *at == '?' || (*at == '{' && isdigit((unsigned char)at[1]));
}

static bool read_group(struct compiler *compiler)
{
    if (skip(compiler, "?") && !skip(compiler, ":"))
        return reject(compiler, "flags and lookaround are not supported");
    if (++compiler->nesting > MAX_NESTING)
        return reject(compiler, "groups are nested more than 64 deep");
    if (!read_alternatives(compiler))
        return false;
    compiler->nesting--;
    return skip(compiler, ")") || reject(compiler, "a '(' has no ')'");
}

static bool read_atom(struct compiler *compiler)
{
    if (is_quantifier(compiler->at))
        return reject(compiler, "there is nothing to repeat; .* matches any text");
    if (skip(compiler, "("))
        return read_group(compiler);
    if (skip(compiler, "["))
        return read_set(compiler);
    if (skip(compiler, "."))
        return emit_set(compiler, true);
    if (skip(compiler, "^"))
        return emit(compiler, HP_OP_BEGIN, 0);
    if (skip(compiler, "$"))
        return emit(compiler, HP_OP_END, 0);
    uint32_t code;
    if (!read_character(compiler, &code))
        return false;
    if (code != NO_CHARACTER && !add_range(compiler, code, code))
        return false;
    return emit_set(compiler, false);
}

static bool read_sequence(struct compiler *compiler)
{
    while (*compiler->at && *compiler->at != '|' && *compiler->at != ')') {
        size_t start = here(compiler);
        if (!read_atom(compiler))
            return false;
        if (!is_quantifier(compiler->at))
            continue;
        uint32_t min, max;
        if (!read_bounds(compiler, &min, &max) || !repeat(compiler, start, min, max))
            return false;
        skip(compiler, "?"); /* A lazy quantifier matches the same objects. */
    }
    return true;
}

static bool read_alternatives(struct compiler *compiler)
{
    size_t start = here(compiler);
    if (!read_sequence(compiler))
        return false;
    while (skip(compiler, "|")) {
        if (!make_optional(compiler, start, 1) || !emit(compiler, HP_OP_JUMP, 0))
            return false;
        size_t jump = here(compiler) - 1;
        if (!read_sequence(compiler))
            return false;
        compiler->pattern->code.items[jump].jump = (int32_t)(here(compiler) - jump);
    }
    return true;
}

static bool read_regex(struct compiler *compiler)
{
    if (!read_alternatives(compiler))
        return false;
    return !skip(compiler, ")") || reject(compiler, "a ')' has no '('");
}

static bool read_literal(struct compiler *compiler)
{
    for (uint32_t code; *compiler->at;) {
        if (!read_plain(compiler, &code) || !add_range(compiler, code, code))
            return false;
        if (!emit_set(compiler, false))
            return false;
    }
    return true;
}

bool hp_pattern_compile(const struct hprof_find_query *query, struct hp_pattern *pattern,
                        struct hprof_error *error)
{
    const char *text = query->text;
    if (!text || !*text)
        return hp_fail(error, HPROF_ERROR_MISUSE, "the text to find is empty");
    if (strlen(text) > MAX_PATTERN_BYTES)
        return hp_fail(error, HPROF_ERROR_MISUSE,
                       "the text to find is longer than %d bytes; search for a part of it",
                       MAX_PATTERN_BYTES);
    struct compiler compiler = {text,    text,  text + strlen(text),
                                pattern, error, .ignore_case = query->ignore_case};
    if (query->ignore_case)
        compiler.locale = newlocale(LC_CTYPE_MASK, HP_UTF8_LOCALE, NULL);
    bool was_read = query->regex ? read_regex(&compiler) : read_literal(&compiler);
    free(compiler.set.items);
    if (compiler.locale)
        freelocale(compiler.locale);
    return was_read && emit(&compiler, HP_OP_MATCH, 0);
}

void hp_pattern_free(struct hp_pattern *pattern)
{
    free(pattern->code.items);
    free(pattern->ranges.items);
}
