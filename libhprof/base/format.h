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

/* A top-level record begins with its tag, a time and the length of its body. */
#define HP_RECORD_TIME_OFFSET 1
#define HP_RECORD_LENGTH_OFFSET 5
#define HP_RECORD_HEADER 9

/* The lengths of record bodies. A TRACE goes on with the ids of its frames. */
#define HP_LOAD_CLASS_BODY(id_size) (8 + 2 * (id_size))
#define HP_FRAME_BODY(id_size) (8 + 4 * (id_size))
#define HP_START_THREAD_BODY(id_size) (8 + 4 * (id_size))
#define HP_TRACE_BODY 12

/* Offsets within a sub-record, counted from its tag. The id of an object or root is at offset 1. */
#define HP_OBJECT_TRACE(id_size) (1 + (id_size))
#define HP_INSTANCE_CLASS(id_size) (5 + (id_size))
#define HP_INSTANCE_LENGTH(id_size) (5 + 2 * (id_size))
#define HP_INSTANCE_DATA(id_size) (9 + 2 * (id_size))
#define HP_ARRAY_LENGTH(id_size) (5 + (id_size))
#define HP_ARRAY_CLASS(id_size) (9 + (id_size)) /* a primitive array has its element type here */
#define HP_OBJECT_ARRAY_DATA(id_size) (9 + 2 * (id_size))
#define HP_PRIMITIVE_ARRAY_DATA(id_size) (10 + (id_size))
#define HP_CLASS_DUMP_SUPER(id_size) (5 + (id_size))
#define HP_CLASS_DUMP_LISTS(id_size) (9 + 7 * (id_size))
#define HP_HEAP_INFO_NAME 5
#define HP_HEAP_INFO_LENGTH(id_size) (HP_HEAP_INFO_NAME + (id_size))

/* A CLASS_DUMP ends with these lists. Each begins with its count, and fields have no values. */
enum hp_class_dump_list {
    HP_LIST_CONSTANTS,
    HP_LIST_STATICS,
    HP_LIST_FIELDS,
    HP_LIST_COUNT,
};
#define HP_LIST_COUNT_SIZE 2
#define HP_CONSTANT_INDEX_SIZE 2 /* a constant has a pool index where other members have a name */

/*
 * A metadata record is a UTF8 record that holds this prefix, a kind, and then key=value pairs with
 * a tab before each. HotSpot dumps a program's string literals as UTF8 records too, so metadata is
 * trusted only in a file whose first record is metadata of the kind "producer".
 */
#define HP_METADATA_FAMILY "libhprof:"
#define HP_METADATA_PREFIX HP_METADATA_FAMILY "1:"

/*
 * Extras are synthetic fields. A class's extras come before its own fields, in this order, and the
 * "extras" key of its metadata lists their letters. Inherited extras are 0 and are ignored.
 *
 * The first extra is a long that holds the object's own size. The others are tails. A tail is null,
 * or the id of a helper array that directly follows the instance (or its previous tail) in the same
 * segment. A helper array counts as part of its owner, not as an object of its own.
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

/* The low two bits of a primitive type's code are the base-2 logarithm of its width. */
#define HP_TYPE_WIDTH_LOG(type) ((type)&3)

/* Returns the width of a value in bytes, or 0 if `type` is not a valid type code. */
static inline unsigned hp_type_width(unsigned type, unsigned reference_width)
{
    if (type >= HPROF_TYPE_BOOLEAN && type <= HPROF_TYPE_LONG)
        return 1u << HP_TYPE_WIDTH_LOG(type);
    return type == HPROF_TYPE_OBJECT ? reference_width : 0;
}

/* Returns the length of a root sub-record without its tag, or 0 if `tag` is not a root's. */
unsigned hp_root_body_size(unsigned tag, unsigned id_size);

#endif
