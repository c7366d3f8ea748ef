/* Names come from the profiled program as any bytes, and are kept as valid UTF-8. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/arena.h"

#include <stdint.h>

/* Whether the bytes are well-formed UTF-8 with no zero byte. */
bool utf8_is_valid(const char *bytes, size_t size);

/* Copies the bytes into the arena as a C string, with U+FFFD for each zero or ill-formed byte.
 * Returns "" if memory ran out. */
const char *utf8_copy(struct arena *arena, const char *bytes, size_t size);

/*
 * Converts UTF-16 that starts with a byte-order mark, and returns the size of the result. A lone
 * surrogate becomes U+FFFD. `out` needs room for 3 bytes for every 2. iconv cannot do this on a
 * host that lacks glibc's conversion modules.
 */
size_t utf8_from_utf16(const uint8_t *bytes, size_t size, char *out);

#endif
