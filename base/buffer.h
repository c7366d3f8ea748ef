/* Bytes that are put together piece by piece. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/array.h"

#include <stdint.h>

/* Starts zeroed. */
struct buffer {
    ARRAY(uint8_t) bytes;
    bool failed; /* memory ran out; bytes are missing, and no more are taken */
};

/* Makes it `size` bytes longer, and returns those bytes for the caller to fill. Returns NULL if
 * `size` is 0 or the buffer has failed. */
uint8_t *buffer_extend(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);

/* Adds the bytes of `more`. If `more` has failed, so does `buffer`. */
void buffer_append(struct buffer *buffer, const struct buffer *more);

/* Leaves it empty, and ready for use. */
void buffer_release(struct buffer *buffer);

#endif
