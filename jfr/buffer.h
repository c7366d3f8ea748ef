/* Appends values to a buffer in the format's encodings. */
#ifndef JFR_BUFFER_H
#define JFR_BUFFER_H

#include "base/buffer.h"

void jfr_buffer_big_endian(struct buffer *buffer, uint64_t value, size_t size);
void jfr_buffer_integer(struct buffer *buffer, uint64_t value);

/* `text` is UTF-8, or NULL. */
void jfr_buffer_string(struct buffer *buffer, const char *text);

/* Appends `body`, which starts with a type id, after the size that makes it a record. */
void jfr_buffer_record(struct buffer *buffer, const struct buffer *body);

#endif
