/* Memory that is handed out piece by piece and released all at once. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>

/* Starts zeroed. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room;
    bool failed; /* some allocation ran out of memory */
};

/* Returns `count` zeroed items, aligned for any integer, double or pointer. Returns NULL and sets
 * `failed` if memory ran out. */
void *arena_allocate(struct arena *arena, size_t count, size_t item_size);

#define ARENA_NEW(arena, type, count) ((type *)arena_allocate((arena), (count), sizeof(type)))

/* Formats into the arena. Returns "" and sets `failed` if memory ran out. */
const char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
const char *arena_format_list(struct arena *arena, const char *format, va_list values);

/* Releases everything. The arena can be used again. */
void arena_release(struct arena *arena);

#endif
