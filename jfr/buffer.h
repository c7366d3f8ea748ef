/* Bytes that grow, and the format's encodings of what goes into them. */
#ifndef JFR_BUFFER_H
#define JFR_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed; free(bytes) releases it. Once memory has run out, it takes nothing more. */
struct jfr_buffer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed;
};

void jfr_buffer_append(struct jfr_buffer *buffer, const struct jfr_buffer *more);
void jfr_buffer_big_endian(struct jfr_buffer *buffer, uint64_t value, size_t size);
void jfr_buffer_integer(struct jfr_buffer *buffer, uint64_t value);

/* `text` is UTF-8, or NULL. */
void jfr_buffer_string(struct jfr_buffer *buffer, const char *text);

/* Appends `body`, which starts with a type id, after the size that makes it a record. */
void jfr_buffer_record(struct jfr_buffer *buffer, const struct jfr_buffer *body);

#endif
