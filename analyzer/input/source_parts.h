/* The parts of a source that its users see too. */
#ifndef ANALYZER_INPUT_SOURCE_PARTS_H
#define ANALYZER_INPUT_SOURCE_PARTS_H

#include <stddef.h>
#include <stdint.h>

enum {
    SOURCE_HEAD_SIZE = 256 * 1024
};

/* Bytes that come from elsewhere than a descriptor, and like a pipe's are read only once. */
struct source_stream {
    void *context;
    /* Returns 0 at the end. If that is early, it also sets `*damage`. */
    size_t (*read)(void *context, void *buffer, size_t size, const char **damage);
    void (*close)(void *context);
    uint64_t stored_size; /* what they take, compressed */
};

/* Stored bytes of a gzipped file that inflate on their own, and to which nothing after refers. */
struct source_gap {
    uint64_t offset;
    uint32_t stored_size;
    uint32_t size; /* once inflated */
    uint32_t crc;  /* of those bytes */
};

#endif
