/* The tags and value types of HPROF, which HotSpot describes in heapDumper.cpp. */
#ifndef ANALYZER_HEAP_HPROF_FORMAT_H
#define ANALYZER_HEAP_HPROF_FORMAT_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A file starts with this, one more digit and a NUL. */
#define HPROF_MAGIC "JAVA PROFILE 1.0."

/* A class record starts with these ids: superclass, loader, signers, protection domain, 2 spare. */
#define HPROF_CLASS_LINKS 6

enum hprof_record_tag {
    HPROF_TEXT = 0x01,
    HPROF_LOAD_CLASS = 0x02,
    HPROF_FRAME = 0x04,
    HPROF_TRACE = 0x05,
    HPROF_HEAP = 0x0C,
    HPROF_HEAP_SEGMENT = 0x1C,
    HPROF_HEAP_END = 0x2C,
};

/* The records inside HPROF_HEAP and HPROF_HEAP_SEGMENT. */
enum hprof_heap_tag {
    HPROF_ROOT_JNI_GLOBAL = 0x01,
    HPROF_ROOT_JNI_LOCAL = 0x02,
    HPROF_ROOT_JAVA_FRAME = 0x03,
    HPROF_ROOT_NATIVE_STACK = 0x04,
    HPROF_ROOT_STICKY_CLASS = 0x05,
    HPROF_ROOT_THREAD_BLOCK = 0x06,
    HPROF_ROOT_MONITOR = 0x07,
    HPROF_ROOT_THREAD = 0x08,
    HPROF_CLASS = 0x20,
    HPROF_INSTANCE = 0x21,
    HPROF_OBJECT_ARRAY = 0x22,
    HPROF_PRIMITIVE_ARRAY = 0x23,
    HPROF_ROOT_UNKNOWN = 0xFF,
};

enum hprof_type {
    HPROF_OBJECT = 2,
    HPROF_BOOLEAN = 4,
    HPROF_CHAR,
    HPROF_FLOAT,
    HPROF_DOUBLE,
    HPROF_BYTE,
    HPROF_SHORT,
    HPROF_INT,
    HPROF_LONG,
    HPROF_TYPE_COUNT,
};

/* The size of a value, given the size of a reference. 0 if `type` is no type. */
static inline unsigned hprof_type_size(unsigned type, unsigned reference_size)
{
    static const uint8_t sizes[HPROF_TYPE_COUNT] = {
        [HPROF_BOOLEAN] = 1, [HPROF_CHAR] = 2,  [HPROF_FLOAT] = 4, [HPROF_DOUBLE] = 8,
        [HPROF_BYTE] = 1,    [HPROF_SHORT] = 2, [HPROF_INT] = 4,   [HPROF_LONG] = 8,
    };
    if (type == HPROF_OBJECT) {
        return reference_size;
    }
    return type < HPROF_TYPE_COUNT ? sizes[type] : 0;
}

/* Decodes a big-endian number of up to 8 bytes. */
static inline uint64_t hprof_number(const uint8_t *bytes, unsigned size)
{
    if (size == sizeof(uint64_t)) {
        uint64_t wide;
        memcpy(&wide, bytes, sizeof wide);
        return be64toh(wide);
    }
    if (size == sizeof(uint32_t)) {
        uint32_t narrow;
        memcpy(&narrow, bytes, sizeof narrow);
        return be32toh(narrow);
    }
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

/* Decodes a number and moves `*cursor` past it. */
static inline uint64_t hprof_take(const uint8_t **cursor, unsigned size)
{
    *cursor += size;
    return hprof_number(*cursor - size, size);
}

#endif
