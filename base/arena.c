#include "base/arena.h"

#include "base/large_pages.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK_SIZE = 64 * 1024,
    LARGE_SIZE = BLOCK_SIZE / 8, /* gets a block of its own */
    LARGE_ARENA_BLOCK_SIZE = 4 * LARGE_PAGES_MIN_SIZE,
    ALIGNMENT = 8,
};

struct arena_block {
    struct arena_block *previous;
    size_t arena_size; /* with the blocks before it */
    _Alignas(ALIGNMENT) char bytes[];
};

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    large_pages_advise(block, size);
    block->previous = arena->blocks;
    block->arena_size = size + (arena->blocks ? arena->blocks->arena_size : 0);
    arena->blocks = block;
    return block->bytes;
}

void *arena_allocate(struct arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        arena->failed = true;
        return NULL;
    }
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size >= LARGE_SIZE) {
        return add_block(arena, size);
    }
    if (size >= arena->room) {
        bool is_large = arena->blocks && arena->blocks->arena_size >= LARGE_PAGES_MIN_SIZE;
        size_t block_size = is_large ? LARGE_ARENA_BLOCK_SIZE : BLOCK_SIZE;
        char *bytes = add_block(arena, block_size);
        if (!bytes) {
            return NULL;
        }
        arena->next = bytes;
        arena->room = block_size;
    }
    char *piece = arena->next;
    arena->next += size;
    arena->room -= size;
    return piece;
}

const char *arena_format_list(struct arena *arena, const char *format, va_list values)
{
    va_list measured;
    va_copy(measured, values);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    char *text = length < 0 ? NULL : ARENA_NEW(arena, char, (size_t)length + 1);
    if (!text) {
        return "";
    }
    vsnprintf(text, (size_t)length + 1, format, values);
    return text;
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = arena_format_list(arena, format, values);
    va_end(values);
    return text;
}

void arena_release(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (struct arena){0};
}
