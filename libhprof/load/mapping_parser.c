/*
 * A mapping has a line for each class, and an indented line for each of its members:
 *
 *     com.shop.Cart -> a.b:
 *     # {"id":"sourceFile","fileName":"Cart.kt"}
 *         java.util.List items -> a
 *         1:4:void add(com.shop.Item,int):20:23 -> b
 *         5:5:int com.shop.Item.price():9:9 -> b
 *
 * A method may have a range of obfuscated lines before it, and its original lines after it. A name
 * with a class before it was inlined or moved from that class.
 */
#include "load/mapping_parser.h"

#include "model/names.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
#define DIGITS "0123456789"
#define ARROW "->"
#define DELETE 0x7f
#define EXPECTED_LINE "expected 'Class -> name:' or 'type member -> name'"

struct parser {
    struct hprof_heap *heap;
    struct hp_mapping *mapping;
    const char *title;
    uint32_t line;
};

static bool reject(const struct parser *parser, const char *problem)
{
    return hp_fail(&parser->heap->error, HPROF_ERROR_MISUSE,
                   "%s, line %" PRIu32 ": %s; give the mapping.txt that ProGuard or R8 wrote",
                   parser->title, parser->line, problem);
}

/* ---- Words ---- */

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Ends `text` at the separator, and returns what follows that, or null where there is none. */
static char *split(char *text, const char *separator)
{
    char *at = strstr(text, separator);
    if (!at)
        return NULL;
    *at = '\0';
    return at + strlen(separator);
}

static bool check_name(const struct parser *parser, const char *name)
{
    if (!*name)
        return reject(parser, "a name is missing");
    size_t length = strlen(name);
    if (length >= HP_NAME_SIZE)
        return reject(parser, "a name is longer than 4095 bytes");
    bool is_ascii = true;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at < ' ' || *at == DELETE)
            return reject(parser, "a name contains a control character");
        is_ascii &= *at < DELETE;
    }
    if (is_ascii)
        return true;
    char decoded[HP_NAME_SIZE];
    hprof_text_decode((const uint8_t *)name, length, HPROF_ENCODING_UTF8, decoded, sizeof decoded);
    return !strcmp(decoded, name) || reject(parser, "a name is not valid UTF-8");
}

static bool read_number(char **at, uint32_t *number)
{
    size_t digits = strspn(*at, DIGITS);
    unsigned long long value = digits ? strtoull(*at, NULL, 10) : 0;
    *at += digits;
    *number = (uint32_t)value;
    return digits && value <= INT32_MAX;
}

/* Reads "12:14" or "12". Real mappings have ranges that run backwards, which name one line. */
static bool read_range(char **at, struct hp_line_range *range)
{
    if (!read_number(at, &range->first))
        return false;
    range->last = range->first;
    if (**at != ':' || !strspn(*at + 1, DIGITS))
        return true;
    ++*at;
    if (!read_number(at, &range->last))
        return false;
    range->last = (uint32_t)hp_max(range->first, range->last);
    return true;
}

/* ---- Lines ---- */

static bool parse_class(struct parser *parser, char *left, char *right)
{
    struct hp_mapping *mapping = parser->mapping;
    right[strlen(right) - 1] = '\0';
    struct hp_mapped_class cls = {.obfuscated = trimmed(right),
                                  .original = left,
                                  .first_member = mapping->members.count,
                                  .position = parser->line};
    if (!check_name(parser, cls.obfuscated) || !check_name(parser, cls.original))
        return false;
    return HP_PUSH(&mapping->classes, cls) || hp_no_memory(parser->heap);
}

/* `rest` follows the opening parenthesis. */
static bool parse_arguments(const struct parser *parser, char *rest,
                            struct hp_mapped_member *method)
{
    method->arguments = rest;
    char *at = split(rest, ")");
    if (!at)
        return reject(parser, "a method's arguments have no ')'");
    if (!*at)
        return true;
    method->has_original_lines = true;
    if (*at++ != ':' || !read_range(&at, &method->original_lines) || *at)
        return reject(parser, "expected original lines such as :20:23 after the arguments");
    return true;
}

static bool parse_member(struct parser *parser, char *left, const char *right)
{
    struct hp_mapping *mapping = parser->mapping;
    struct hp_mapped_member member = {.obfuscated = right, .position = parser->line};
    if (strspn(left, DIGITS) && (!read_range(&left, &member.lines) || *left++ != ':'))
        return reject(parser, "expected lines such as 1:4: before the method");
    char *name = split(left, " ");
    if (!name || !*left || strpbrk(left, ":()"))
        return reject(parser, EXPECTED_LINE);
    if (!mapping->classes.count)
        return reject(parser, "a member comes before the first class");
    name = trimmed(name);
    member.type = left;
    char *arguments = split(name, "(");
    if (arguments && !parse_arguments(parser, arguments, &member))
        return false;
    char *dot = strrchr(name, '.');
    member.original = dot ? dot + 1 : name;
    if (dot) {
        *dot = '\0';
        member.declarer = name;
    }
    if (!check_name(parser, name) || !check_name(parser, member.original) ||
        !check_name(parser, member.obfuscated))
        return false;
    if (!HP_PUSH(&mapping->members, member))
        return hp_no_memory(parser->heap);
    mapping->classes.items[mapping->classes.count - 1].member_count++;
    return true;
}

/* R8 puts JSON into comments. Of that, only the name of a class's source file is used. */
static bool parse_comment(struct parser *parser, char *comment)
{
    struct hp_mapping *mapping = parser->mapping;
    if (!mapping->classes.count || !strstr(comment, "\"sourceFile\""))
        return true;
    char *rest = split(comment, "\"fileName\"");
    char *name = rest ? split(rest, "\"") : NULL;
    if (!name || !split(name, "\"") || !*name)
        return true;
    mapping->classes.items[mapping->classes.count - 1].source_file = name;
    return check_name(parser, name);
}

static bool parse_line(struct parser *parser, char *line)
{
    line = trimmed(line);
    if (!*line || *line == '#')
        return parse_comment(parser, line);
    char *right = split(line, ARROW);
    if (!right)
        return reject(parser, EXPECTED_LINE);
    split(right, "#");
    right = trimmed(right);
    if (*right && right[strlen(right) - 1] == ':')
        return parse_class(parser, trimmed(line), right);
    return parse_member(parser, trimmed(line), right);
}

/* ---- Sorting ---- */

static int by_obfuscated(const void *left, const void *right)
{
    const struct hp_mapped_class *a = left, *b = right;
    int order = strcmp(a->obfuscated, b->obfuscated);
    return order ? order : hp_order(a->position, b->position);
}

static int by_original(const void *left, const void *right)
{
    const struct hp_mapped_class *a = left, *b = right;
    int order = strcmp(a->original, b->original);
    return order ? order : hp_order(a->position, b->position);
}

static int compare_members(const void *left, const void *right)
{
    const struct hp_mapped_member *a = left, *b = right;
    int order = strcmp(a->obfuscated, b->obfuscated);
    if (!order)
        order = hp_order(a->arguments != NULL, b->arguments != NULL);
    return order ? order : hp_order(a->position, b->position);
}

static bool sort_mapping(struct parser *parser)
{
    struct hp_mapping *mapping = parser->mapping;
    HP_SORT(&mapping->classes, by_obfuscated);
    for (size_t i = 0; i < mapping->classes.count; i++) {
        const struct hp_mapped_class *cls = &mapping->classes.items[i];
        parser->line = cls->position;
        if (i && !strcmp(cls[-1].obfuscated, cls->obfuscated) &&
            strcmp(cls[-1].original, cls->original) != 0)
            return reject(parser, "an earlier class has the same obfuscated name");
        if (cls->member_count)
            hp_sort(mapping->members.items + cls->first_member, cls->member_count,
                    sizeof(struct hp_mapped_member), compare_members);
    }
    size_t bytes = mapping->classes.count * sizeof(struct hp_mapped_class);
    mapping->by_original = hp_heap_alloc(parser->heap, bytes);
    if (!mapping->by_original)
        return false;
    memcpy(mapping->by_original, mapping->classes.items, bytes);
    hp_sort(mapping->by_original, mapping->classes.count, sizeof(struct hp_mapped_class),
            by_original);
    return true;
}

bool hp_parse_mapping(struct hprof_heap *heap, size_t length, const char *title)
{
    struct parser parser = {heap, heap->mapping, title, 0};
    char *line = heap->mapping->text, *end = line + length;
    while (line < end) {
        parser.line++;
        /* Files that were joined may have a mark before any line. */
        if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
            line += strlen(BYTE_ORDER_MARK);
        char *line_end = line + strcspn(line, "\r\n");
        if (!*line_end && line_end < end)
            return reject(&parser, "the file is not text");
        char *next = line_end + (strncmp(line_end, "\r\n", 2) ? 1 : 2);
        *line_end = '\0';
        if (!parse_line(&parser, line))
            return false;
        line = next;
    }
    parser.line += !parser.line;
    return heap->mapping->classes.count ? sort_mapping(&parser)
                                        : reject(&parser, "the file ends without naming a class");
}
