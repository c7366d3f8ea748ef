/* Finds the memory of glibc's malloc among anonymous mappings, by the headers that it starts with.
 */
#ifndef AGENT_FOOTPRINT_GLIBC_BLOCKS_H
#define AGENT_FOOTPRINT_GLIBC_BLOCKS_H

#include <stdint.h>

#include "base/array.h"

/* What each block of glibc's starts with. */
struct chunk_header {
    uintptr_t previous_size;
    uintptr_t size_and_flags;
};

struct arena_range {
    uintptr_t start, end;
};

struct glibc_blocks {
    int64_t arena_bytes; /* the arenas' size, resident or not */
    int64_t arena_resident_bytes;
    int64_t large_resident_bytes;     /* of blocks that have a mapping to themselves */
    ARRAY(struct arena_range) arenas; /* the holder frees its items */
    bool lacks_arenas;                /* as there was no memory to list them */
};

/* Adds the first arena, or one heap of another. `size` of the range's bytes are in the arena. */
void glibc_blocks_add_arena(uintptr_t start, uintptr_t end, uintptr_t size,
                            struct glibc_blocks *blocks);

/*
 * Adds what it finds in a readable range, which the kernel may have merged from many mappings.
 * Returns the resident bytes of the rest. Reads only resident pages, and survives their unmapping.
 */
int64_t glibc_blocks_find(uintptr_t start, uintptr_t end, struct glibc_blocks *blocks);

#endif
