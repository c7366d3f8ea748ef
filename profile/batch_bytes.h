/* Bytes that grow, for the writer and the reader of batches. */
#ifndef PROFILE_BATCH_BYTES_H
#define PROFILE_BATCH_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. Its owner frees `data`. */
struct batch_bytes {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

/* Makes room for `more` bytes after `size`, so that `data` is not NULL. False if memory ran out. */
bool batch_bytes_reserve(struct batch_bytes *bytes, size_t more);

#endif
