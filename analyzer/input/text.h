/* A text file as editors and shells save it. */
#ifndef ANALYZER_INPUT_TEXT_H
#define ANALYZER_INPUT_TEXT_H

#include "analyzer/input/source.h"
#include "base/arena.h"

/* Whether the bytes start with UTF-16's byte order mark. */
bool text_is_utf16(struct bytes raw);

/* Whether the bytes have hardly any control characters, apart from NULs. */
bool text_is_likely(struct bytes raw);

/* The bytes as UTF-8 without a byte order mark. UTF-16 with such a mark is converted, into the
 * arena, up to its first flaw. */
struct bytes text_decode(struct bytes raw, struct arena *arena);

#endif
