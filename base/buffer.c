#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
    buffer->failed |= !ARRAY_RESERVE(&buffer->bytes, buffer->bytes.count + size);
    if (buffer->failed || size == 0) {
        return NULL;
    }
    buffer->bytes.count += size;
    return buffer->bytes.items + buffer->bytes.count - size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    uint8_t *room = buffer_extend(buffer, size);
    if (room) {
        memcpy(room, bytes, size);
    }
}

void buffer_append(struct buffer *buffer, const struct buffer *more)
{
    buffer_add(buffer, more->bytes.items, more->bytes.count);
    buffer->failed |= more->failed;
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->bytes.items);
    *buffer = (struct buffer){0};
}
