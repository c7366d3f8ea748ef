/* Asks the process's malloc how much it holds. For one thread only. */
#ifndef AGENT_FOOTPRINT_ALLOCATOR_H
#define AGENT_FOOTPRINT_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/footprint/glibc_blocks.h"

enum allocator {
    ALLOCATOR_UNKNOWN,
    ALLOCATOR_GLIBC,
    ALLOCATOR_JEMALLOC,
    ALLOCATOR_TCMALLOC,
};

enum allocator allocator_find(void);

/*
 * The bytes on glibc's free lists, or -1. Counting them locks each arena for as long as its lists
 * take to walk, so where that is slow this returns an earlier count. `*age_ns` says how old it is.
 */
int64_t allocator_glibc_free_bytes(const struct glibc_blocks *blocks, int64_t now_ns,
                                   int64_t *age_ns);

/* For jemalloc and tcmalloc. Both figures include pages that were never touched. */
bool allocator_read_totals(int64_t *used_bytes, int64_t *held_bytes);

#endif
