/* Names come from the profiled program as any bytes, and are kept as valid UTF-8. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/arena.h"

/* Whether the bytes are well-formed UTF-8 with no zero byte. */
bool utf8_is_valid(const char *bytes, size_t size);

/* Copies the bytes into the arena as a C string, with U+FFFD for each zero or ill-formed byte.
 * Returns "" if memory ran out. */
const char *utf8_copy(struct arena *arena, const char *bytes, size_t size);

#endif
