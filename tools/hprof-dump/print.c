/* hprof-dump print lists the records of a dump in file order, with their offsets. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/message.h"
#include "common/parse.h"
#include "hprof-dump/commands.h"
#include "hprof-dump/parse/span.h"
#include "hprof-dump/print/describe.h"

#define KIND_COUNT (HPROF_RECORD_DEFECT + 1)

struct filter {
    bool has_kinds, kinds[KIND_COUNT];
    bool has_id;
    uint64_t id, from, to;
};

struct listing {
    struct output *output;
    struct filter filter;
    struct names names;
    bool with_values, damaged;
    uint64_t limit, count;
    const struct hprof_record *record;
};

/* Matching ignores letter case, accepts - for _, and does not need a final _DUMP. */
static bool names_kind(struct span word, const char *name)
{
    for (size_t i = 0; i < word.length; i++)
        if (!name[i] || name[i] != (word.at[i] == '-' ? '_' : toupper((uint8_t)word.at[i])))
            return false;
    return !name[word.length] || !strcmp(name + word.length, "_DUMP");
}

static enum exit_status reject_kind(struct span word)
{
    char known[512] = "";
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        if (hprof_record_kind_name(kind))
            snprintf(known + strlen(known), sizeof known - strlen(known), " %s",
                     hprof_record_kind_name(kind));
    return fail_usage("'%.*s' is not a kind of record; the kinds are%s", SPAN_ARGUMENTS(word),
                      known);
}

/* Returns KIND_COUNT if the word names no kind. */
static unsigned find_kind(struct span word)
{
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        const char *name = hprof_record_kind_name(kind);
        if (name && names_kind(word, name))
            return kind;
    }
    return KIND_COUNT;
}

static enum exit_status parse_kinds(struct span list, struct filter *filter)
{
    for (struct span word; span_take_piece(&list, ',', &word);) {
        unsigned kind = find_kind(span_trim(word));
        if (kind == KIND_COUNT)
            return reject_kind(word);
        filter->has_kinds = filter->kinds[kind] = true;
    }
    return EXIT_DONE;
}

static bool parse_offset(const struct call *call, const char *option, uint64_t *offset)
{
    const char *text = option_text(call, option);
    if (!text)
        return true;
    bool is_hexadecimal = text[0] == '0' && tolower((uint8_t)text[1]) == 'x';
    if (is_hexadecimal ? parse_id(text, offset) : parse_size(text, offset))
        return true;
    fail_usage("--%s takes an offset such as 4096, 0x1000 or 4K, not '%s'", option, text);
    return false;
}

static enum exit_status parse_filter(const struct call *call, struct filter *filter)
{
    const char *id = option_text(call, "id"), *kinds = option_text(call, "kind");
    *filter = (struct filter){.has_id = id, .to = UINT64_MAX};
    if (id && !parse_id(id, &filter->id))
        return fail_usage("--id takes a hexadecimal id such as 0x7f3a10, not '%s'", id);
    if (!parse_offset(call, "from", &filter->from) || !parse_offset(call, "to", &filter->to))
        return EXIT_USAGE;
    if (filter->from > filter->to)
        return fail_usage("--from is greater than --to");
    return kinds ? parse_kinds(span_of(kinds), filter) : EXIT_DONE;
}

/* A record is in the range if it overlaps it. Damage is shown regardless of --kind and --id. */
static bool is_wanted(const struct filter *filter, const struct hprof_record *record)
{
    if (record->offset < filter->from && record->offset + record->length <= filter->from)
        return false;
    if (record->kind == HPROF_RECORD_DEFECT && record->as.defect.severity == HPROF_SEVERITY_DAMAGE)
        return true;
    return (!filter->has_kinds || filter->kinds[record->kind]) &&
           (!filter->has_id || record_id(record) == filter->id);
}

static bool is_subrecord(const struct hprof_record *record)
{
    return record->kind >= HPROF_RECORD_CLASS_DUMP && record->kind <= HPROF_RECORD_ROOT;
}

static bool add_value(void *context, const char *role, const uint8_t *at, const char *text)
{
    const struct listing *listing = context;
    const struct hprof_record *record = listing->record;
    return OUTPUT_ROW(listing->output,
                      cell_integer_or_absent(record->offset + (uint64_t)(at - record->bytes)),
                      cell_absent(), cell_indented(cell_text(role), 1u + is_subrecord(record)),
                      cell_absent(), cell_text(text));
}

static bool add_record(struct listing *listing, const struct hprof_record *record)
{
    struct line line;
    bool is_defect = record->kind == HPROF_RECORD_DEFECT;
    describe_record(&listing->names, record, &line);
    listing->record = record;
    listing->count++;
    struct cell kind = cell_marked(cell_text(hprof_record_kind_name(record->kind)), is_defect);
    bool more = OUTPUT_ROW(listing->output, cell_integer_or_absent(record->offset),
                           cell_integer_or_absent(is_defect ? HPROF_ABSENT : record->length),
                           cell_indented(kind, is_subrecord(record)), cell_id(record_id(record)),
                           cell_text(line.text));
    if (!more || !listing->with_values)
        return more;
    return describe_values(&listing->names, record, add_value, listing);
}

static void note_damage(struct listing *listing, const struct hprof_record *record)
{
    if (record->kind != HPROF_RECORD_DEFECT || record->as.defect.severity != HPROF_SEVERITY_DAMAGE)
        return;
    if (!listing->damaged)
        warning("the dump is damaged at offset %llu: %s", (unsigned long long)record->offset,
                record->as.defect.message);
    listing->damaged = true;
}

/* Segments outside the range are skipped, which is fast and still detects a truncated file. */
static void list_records(struct listing *listing, struct hprof_cursor *cursor)
{
    const struct filter *filter = &listing->filter;
    for (const struct hprof_record *record; (record = hprof_cursor_next(cursor));) {
        note_damage(listing, record);
        if (record->offset > filter->to || (listing->limit && listing->count == listing->limit)) {
            hprof_cursor_skip_segment(cursor);
            continue;
        }
        if (record->kind == HPROF_RECORD_CLASS_DUMP)
            names_add_class(&listing->names, record);
        if (is_wanted(filter, record) && !add_record(listing, record))
            break;
        if (!listing->with_values && !is_subrecord(record) &&
            record->offset + record->length <= filter->from)
            hprof_cursor_skip_segment(cursor);
    }
}

static void begin_table(struct output *output, const struct hprof_file_info *info)
{
    static const struct column columns[] = {
        {.name = "offset"},
        {.name = "length"},
        {.name = "kind"},
        {.name = "id"},
        {.name = "detail", .wrap = true},
    };
    output_line(output, "%s, %u-byte ids, time %llu", info->version, info->id_size,
                (unsigned long long)info->time_ms);
    output_table(output, &(struct table){
                             .name = "records", .empty = "No record matches.", COLUMNS(columns)});
}

static enum exit_status list_dump(struct listing *listing, const struct hprof_reader *reader)
{
    if (!names_load(&listing->names, reader))
        return EXIT_FAILED;
    struct hprof_cursor *cursor = hprof_cursor_open(reader);
    if (!cursor)
        return fail("out of memory");
    begin_table(listing->output, hprof_reader_info(reader));
    list_records(listing, cursor);
    hprof_cursor_close(cursor);
    return listing->damaged ? EXIT_DAMAGED : EXIT_DONE;
}

static enum exit_status run(struct call *call)
{
    struct listing listing = {.output = call->output, .limit = call->limit};
    enum exit_status status = parse_filter(call, &listing.filter);
    if (status != EXIT_DONE)
        return status;
    const struct hprof_reader *reader = call_reader(call, 0);
    if (!reader)
        return EXIT_FAILED;
    listing.with_values = option_given(call, "values");

    status = list_dump(&listing, reader);
    names_free(&listing.names);
    return status;
}

static const struct option_spec options[] = {
    {"kind", OPTION_TEXT, "KIND,...",
     .help = "list only these kinds, such as utf8,class,instance,root"},
    {"id", OPTION_TEXT, "ID",
     .help = "list only the records that define this id or make it a root"},
    {"from", OPTION_TEXT, "OFFSET", .help = "skip the records that end before this offset"},
    {"to", OPTION_TEXT, "OFFSET", .help = "skip the records that begin after this offset"},
    {"values", OPTION_FLAG, .help = "also list fields, statics, elements and frames"},
    {0},
};

const struct command print_command = {
    .name = "print",
    .operands = "FILE",
    .summary = "List the records of a dump with their offsets",
    .details = "Offsets count the bytes of the uncompressed dump. Damage is listed as a DEFECT at "
               "its offset, and the list continues after it if it can.",
    .example = "print app.hprof --kind class --values",
    .second_example = "print app.hprof --id 0x7ff8a2c40",
    .uses = USES_TABLES | USES_READER,
    .options = options,
    .run = run,
};
