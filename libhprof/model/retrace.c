#include "model/retrace.h"

#include "base/append.h"
#include "model/mapping.h"
#include "model/names.h"

#define MAX_INLINED_LEVELS 256

/* Both optimizers may replace every class's file name with one that begins like this. */
static const char *const placeholder_files[] = {"SourceFile", "r8-map-id-"};

/* ---- Signatures ---- */

static void replace_all(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text++ = to;
}

/* Returns the length of the first type in a descriptor such as "[Ljava/lang/String;I)V". */
static size_t type_length(const char *descriptor)
{
    size_t length = strspn(descriptor, "[");
    if (descriptor[length] == 'L')
        length += strcspn(descriptor + length, ";");
    return length + (descriptor[length] != '\0');
}

/* Writes a descriptor's arguments as the mapping does, as in "int,com.shop.Cart[]". */
static void source_arguments(const struct hp_mapping *mapping, const char *signature,
                             char out[HP_NAME_SIZE])
{
    *out = '\0';
    for (const char *at = signature + (*signature == '('); *at && *at != ')';) {
        /* Only an array's name is spelled as a descriptor, so each type is read as an element. */
        char array[HP_NAME_SIZE] = "", name[HP_NAME_SIZE];
        size_t length = type_length(at);
        hp_append(array, sizeof array, "[%.*s", (int)length, at);
        hp_class_source_name(array, name);
        name[strlen(name) - hp_min(strlen(name), strlen("[]"))] = '\0';
        hp_append(out, HP_NAME_SIZE, "%s", *out ? "," : "");
        hp_append_original_class(mapping, name, out, HP_NAME_SIZE);
        at += length;
    }
}

static const char *original_signature(struct hprof_heap *heap, const char *signature)
{
    char out[HP_NAME_SIZE] = "";
    for (const char *at = signature; *at;) {
        size_t plain = strcspn(at, "L");
        plain += at[plain] != '\0';
        size_t length = strcspn(at + plain, ";");
        hp_append(out, sizeof out, "%.*s", (int)plain, at);
        char name[HP_NAME_SIZE] = "";
        hp_append(name, sizeof name, "%.*s", (int)length, at + plain);
        replace_all(name, '/', '.');
        const struct hp_mapped_class *cls = hp_mapped_class(heap->mapping, name);
        hp_append(out, sizeof out, "%s", cls ? cls->original : name);
        at += plain + length;
    }
    replace_all(out, '.', '/');
    return strcmp(out, signature) ? hp_heap_strdup(heap, out) : signature;
}

/* ---- Choosing the method ---- */

/*
 * The entries of one chain of inlined calls are adjacent and share a range, the innermost first.
 * Each caller states the line of its call, which tells it from an overload on the same lines.
 */
static struct hp_mapped_members chain_at(struct hp_mapped_members methods, size_t first)
{
    struct hp_mapped_members chain = {&methods.items[first], 1};
    struct hp_line_range lines = chain.items->lines;
    while (lines.last && first + chain.count < methods.count &&
           chain.items[chain.count].has_original_lines &&
           chain.items[chain.count].lines.first == lines.first &&
           chain.items[chain.count].lines.last == lines.last)
        chain.count++;
    return chain;
}

static struct hp_mapped_member *outermost(struct hp_mapped_members chain)
{
    return &chain.items[chain.count - 1];
}

static bool covers(struct hp_line_range range, int32_t line)
{
    return line > 0 && range.first <= (uint32_t)line && (uint32_t)line <= range.last;
}

/* Overloads may have the same lines, or none, and then the arguments decide. */
static struct hp_mapped_members chain_for_line(struct hp_mapped_members methods, int32_t line,
                                               const char *arguments)
{
    struct hp_mapped_members found = {0};
    for (size_t i = 0; i < methods.count;) {
        struct hp_mapped_members chain = chain_at(methods, i);
        i += chain.count;
        if (!covers(chain.items->lines, line))
            continue;
        if (!strcmp(outermost(chain)->arguments, arguments))
            return chain;
        found = found.count ? found : chain;
    }
    return found;
}

/* Without a line, the name is known if the arguments fit, or if all overloads have one name. */
static struct hp_mapped_members method_for_arguments(struct hp_mapped_members methods,
                                                     const char *arguments)
{
    struct hp_mapped_members any = {0}, fitting = {0};
    bool any_differs = false, fitting_differs = false;
    for (size_t i = 0; i < methods.count;) {
        struct hp_mapped_members chain = chain_at(methods, i);
        i += chain.count;
        struct hp_mapped_member *method = outermost(chain);
        any_differs |= any.count && strcmp(any.items->original, method->original) != 0;
        any = (struct hp_mapped_members){method, 1};
        if (strcmp(method->arguments, arguments) != 0)
            continue;
        fitting_differs |= fitting.count && strcmp(fitting.items->original, method->original) != 0;
        fitting = any;
    }
    if (fitting.count && !fitting_differs)
        return fitting;
    return any_differs ? (struct hp_mapped_members){0} : any;
}

static struct hp_mapped_members find_chain(const struct hp_mapping *mapping,
                                           const struct hp_mapped_class *cls,
                                           const struct hprof_stack_frame *frame)
{
    if (!frame->method)
        return (struct hp_mapped_members){0};
    char arguments[HP_NAME_SIZE] = "?";
    if (frame->signature)
        source_arguments(mapping, frame->signature, arguments);
    struct hp_mapped_members methods = hp_mapped_members(mapping, cls, frame->method, true);
    struct hp_mapped_members chain = chain_for_line(methods, frame->line, arguments);
    return chain.count ? chain : method_for_arguments(methods, arguments);
}

/* ---- Restoring the frame ---- */

static int32_t original_line(const struct hp_mapped_member *method, int32_t line)
{
    struct hp_line_range from = method->lines, to = method->original_lines;
    if (!to.first || !covers(from, line))
        return line;
    if (to.last - to.first != from.last - from.first)
        return (int32_t)to.first;
    return (int32_t)(to.first + ((uint32_t)line - from.first));
}

static bool is_placeholder(const char *file)
{
    for (size_t i = 0; file && i < HP_COUNT(placeholder_files); i++)
        if (!strncmp(file, placeholder_files[i], strlen(placeholder_files[i])))
            return true;
    return false;
}

/* Where the mapping names no file, a Java class is taken to be in that of its outermost class. */
static bool restore_file(struct hprof_heap *heap, bool is_foreign, struct hprof_stack_frame *frame)
{
    const struct hp_mapped_class *cls = hp_mapped_original(heap->mapping, frame->class_name);
    if (cls && cls->source_file) {
        frame->file = cls->source_file;
        return true;
    }
    if (!is_foreign && !is_placeholder(frame->file))
        return true;
    const char *dot = strrchr(frame->class_name, '.');
    const char *simple = dot ? dot + 1 : frame->class_name;
    char file[HP_NAME_SIZE] = "";
    hp_append(file, sizeof file, "%.*s.java", (int)strcspn(simple, "$"), simple);
    frame->file = hp_heap_strdup(heap, file);
    return frame->file;
}

bool hp_retrace(struct hprof_heap *heap, uint32_t level, struct hprof_stack_frame *frame,
                uint32_t *levels)
{
    *levels = 1;
    if (!heap->mapping || !frame->class_name)
        return true;
    const struct hp_mapped_class *cls = hp_mapped_class(heap->mapping, frame->class_name);
    struct hp_mapped_members chain = {0};
    if (cls)
        chain = find_chain(heap->mapping, cls, frame);
    frame->class_name = hp_original_class(heap, frame->class_name);
    if (frame->signature)
        frame->signature = level ? NULL : original_signature(heap, frame->signature);
    if (!frame->class_name || heap->error.status)
        return false;
    if (level >= chain.count)
        return !cls || restore_file(heap, false, frame);

    *levels = (uint32_t)hp_min(chain.count, MAX_INLINED_LEVELS);
    const struct hp_mapped_member *method = outermost(chain) - level;
    frame->method = method->original;
    frame->line = original_line(method, frame->line);
    if (method->declarer)
        frame->class_name = method->declarer;
    return restore_file(heap, method->declarer, frame);
}
