#include "jfr/buffer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "jfr/layout.h"

static void put_bytes(struct jfr_buffer *buffer, const void *bytes, size_t size)
{
    if (buffer->failed || size == 0) {
        return;
    }
    if (size > buffer->capacity - buffer->size) {
        size_t capacity = 2 * (buffer->size + size);
        uint8_t *grown = realloc(buffer->bytes, capacity);
        if (!grown) {
            buffer->failed = true;
            return;
        }
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

void jfr_buffer_append(struct jfr_buffer *buffer, const struct jfr_buffer *more)
{
    put_bytes(buffer, more->bytes, more->size);
    buffer->failed |= more->failed;
}

void jfr_buffer_big_endian(struct jfr_buffer *buffer, uint64_t value, size_t size)
{
    while (size-- > 0) {
        uint8_t byte = (uint8_t)(value >> (size * CHAR_BIT));
        put_bytes(buffer, &byte, 1);
    }
}

static size_t encode_integer(uint8_t *out, uint64_t value)
{
    size_t size = 0;

    for (; value >= JFR_INTEGER_MORE && size < JFR_INTEGER_MAX_SIZE - 1;
         value >>= JFR_INTEGER_BITS) {
        out[size++] = (uint8_t)(value | JFR_INTEGER_MORE);
    }
    out[size++] = (uint8_t)value;
    return size;
}

void jfr_buffer_integer(struct jfr_buffer *buffer, uint64_t value)
{
    uint8_t bytes[JFR_INTEGER_MAX_SIZE];

    put_bytes(buffer, bytes, encode_integer(bytes, value));
}

void jfr_buffer_string(struct jfr_buffer *buffer, const char *text)
{
    /* The JDK's reader can take an empty string in UTF-8 for null. */
    if (!text || text[0] == '\0') {
        jfr_buffer_integer(buffer, text ? JFR_STRING_EMPTY : JFR_STRING_NULL);
    } else {
        jfr_buffer_integer(buffer, JFR_STRING_UTF8);
        jfr_buffer_integer(buffer, strlen(text));
        put_bytes(buffer, text, strlen(text));
    }
}

void jfr_buffer_record(struct jfr_buffer *buffer, const struct jfr_buffer *body)
{
    uint8_t bytes[JFR_INTEGER_MAX_SIZE];
    size_t size_length = 1;

    /* The size counts its own bytes. */
    while (encode_integer(bytes, body->size + size_length) > size_length) {
        size_length++;
    }
    put_bytes(buffer, bytes, size_length);
    jfr_buffer_append(buffer, body);
}
