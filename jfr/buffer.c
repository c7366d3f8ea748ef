#include "jfr/buffer.h"

#include <limits.h>
#include <string.h>

#include "jfr/layout.h"

void jfr_buffer_big_endian(struct buffer *buffer, uint64_t value, size_t size)
{
    while (size-- > 0) {
        uint8_t byte = (uint8_t)(value >> (size * CHAR_BIT));
        buffer_add(buffer, &byte, 1);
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

void jfr_buffer_integer(struct buffer *buffer, uint64_t value)
{
    uint8_t bytes[JFR_INTEGER_MAX_SIZE];

    buffer_add(buffer, bytes, encode_integer(bytes, value));
}

void jfr_buffer_string(struct buffer *buffer, const char *text)
{
    /* The JDK's reader can take an empty string in UTF-8 for null. */
    if (!text || text[0] == '\0') {
        jfr_buffer_integer(buffer, text ? JFR_STRING_EMPTY : JFR_STRING_NULL);
    } else {
        jfr_buffer_integer(buffer, JFR_STRING_UTF8);
        jfr_buffer_integer(buffer, strlen(text));
        buffer_add(buffer, text, strlen(text));
    }
}

void jfr_buffer_record(struct buffer *buffer, const struct buffer *body)
{
    uint8_t bytes[JFR_INTEGER_MAX_SIZE];
    size_t size_length = 1;

    /* The size counts its own bytes. */
    while (encode_integer(bytes, body->bytes.count + size_length) > size_length) {
        size_length++;
    }
    buffer_add(buffer, bytes, size_length);
    buffer_append(buffer, body);
}
