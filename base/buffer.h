/* Bytes that are put together piece by piece. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/array.h"

#include <stdint.h>

/* Starts zeroed. */
struct buffer {
    ARRAY(uint8_t) bytes;
    bool failed; /* memory ran out, and the bytes are not whole */
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);

/* Leaves it empty, and ready for use. */
void buffer_release(struct buffer *buffer);

#endif
