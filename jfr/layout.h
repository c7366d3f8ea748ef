/* The numbers of the file format that the reader and the writer share. */
#ifndef JFR_LAYOUT_H
#define JFR_LAYOUT_H

#include "base/units.h"

#define JFR_MAGIC "FLR" /* with its NUL */
#define JFR_HEADER_SIZE 68

/* Offsets of the header's big-endian fields. */
enum jfr_header_offset {
    JFR_AT_MAJOR = 4,
    JFR_AT_SIZE = 8,
    JFR_AT_LAST_CHECKPOINT = 16,
    JFR_AT_METADATA = 24,
    JFR_AT_START_NS = 32,
    JFR_AT_DURATION_NS = 40,
    JFR_AT_START_TICKS = 48,
    JFR_AT_TICKS_PER_SECOND = 56,
    JFR_AT_STATE = 64, /* 0 once the chunk is finished */
};

#define JFR_FLAG_COMPRESSED_INTEGERS 1

/* The two type ids that no metadata declares. */
#define JFR_METADATA_ID 0
#define JFR_CHECKPOINT_ID 1

enum jfr_string_tag {
    JFR_STRING_NULL,
    JFR_STRING_EMPTY,
    JFR_STRING_POOLED,
    JFR_STRING_UTF8,
    JFR_STRING_UTF16,
    JFR_STRING_LATIN1,
};

/* An integer has 7 bits in each of its first 8 bytes, low first, and 8 bits in a ninth. */
#define JFR_INTEGER_MORE 0x80u
#define JFR_INTEGER_BITS 7
#define JFR_INTEGER_MAX_SIZE 9

#endif
