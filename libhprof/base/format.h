/* The tags and widths of HPROF, and the names that libhprof reserves in it. See hprof(5). */
#ifndef HP_BASE_FORMAT_H
#define HP_BASE_FORMAT_H

#include <hprof/base.h>

enum hp_tag {
    HP_TAG_UTF8 = 0x01,
    HP_TAG_LOAD_CLASS = 0x02,
    HP_TAG_UNLOAD_CLASS = 0x03,
    HP_TAG_FRAME = 0x04,
    HP_TAG_TRACE = 0x05,
    HP_TAG_ALLOC_SITES = 0x06,
    HP_TAG_HEAP_SUMMARY = 0x07,
    HP_TAG_START_THREAD = 0x0a,
    HP_TAG_END_THREAD = 0x0b,
    HP_TAG_HEAP_DUMP = 0x0c,
    HP_TAG_CPU_SAMPLES = 0x0d,
    HP_TAG_CONTROL_SETTINGS = 0x0e,
    HP_TAG_SEGMENT = 0x1c,
    HP_TAG_HEAP_DUMP_END = 0x2c,
};

/* The tags of roots are enum hprof_root_kind. */
enum hp_subtag {
    HP_SUB_CLASS = 0x20,
    HP_SUB_INSTANCE = 0x21,
    HP_SUB_OBJECT_ARRAY = 0x22,
    HP_SUB_PRIMITIVE_ARRAY = 0x23,
    HP_SUB_UNREACHABLE = 0x90,
    HP_SUB_PRIMITIVE_NODATA = 0xc3,
    HP_SUB_HEAP_INFO = 0xfe,
};

#define HP_RECORD_HEADER 9 /* tag, time, length */

/*
 * Metadata is a UTF8 record: this prefix, a kind, then a tab before each key=value. It is believed
 * only in a file whose first record is the kind "producer", since HotSpot dumps a program's string
 * literals as UTF8 records too.
 */
#define HP_METADATA_FAMILY "libhprof:"
#define HP_METADATA_PREFIX HP_METADATA_FAMILY "1:"

/*
 * Synthetic fields. Those that a class has are its first own fields, in this order, and the
 * "extras" key of its metadata lists their letters. Inherited ones are 0 and mean nothing.
 *
 * The first is a long: the object's own size. The others are tails: null, or the id of a helper
 * array that directly follows the instance (or its previous tail) in the same segment. A helper is
 * part of its owner and no object itself.
 */
enum hp_extra {
    HP_EXTRA_SIZE,
    HP_EXTRA_ITEMS,      /* references */
    HP_EXTRA_ENTRIES,    /* references in pairs: key, value */
    HP_EXTRA_ATTRIBUTES, /* pairs: an object whose text is the name (no edge), then the value */
    HP_EXTRA_TEXT,       /* a byte array: the object's value as UTF-8 */
    HP_EXTRA_COUNT,
};
#define HP_EXTRA_LETTERS "sieat"
extern const char *const hp_extra_names[HP_EXTRA_COUNT];

/* The bytes of a value, or 0 for a code that is no type. */
static inline unsigned hp_type_width(unsigned type, unsigned reference_width)
{
    if (type >= HPROF_TYPE_BOOLEAN && type <= HPROF_TYPE_LONG)
        return 1u << (type & 3);
    return type == HPROF_TYPE_OBJECT ? reference_width : 0;
}

/* The bytes of a root sub-record behind its tag, or 0 for a tag that is no root. */
unsigned hp_root_body_size(unsigned tag, unsigned id_size);

#endif
