#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    buffer->failed |= !ARRAY_RESERVE(&buffer->bytes, buffer->bytes.count + size);
    if (!buffer->failed && size > 0) {
        memcpy(buffer->bytes.items + buffer->bytes.count, bytes, size);
        buffer->bytes.count += size;
    }
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->bytes.items);
    *buffer = (struct buffer){0};
}
