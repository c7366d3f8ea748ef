/* Picks native allocations at random, and takes their stacks. It runs inside other code's malloc.
 */
#ifndef AGENT_SAMPLERS_NATIVE_MEMORY_SAMPLE_H
#define AGENT_SAMPLERS_NATIVE_MEMORY_SAMPLE_H

#include "agent/samplers/native_memory/blocks.h"

#define SAMPLE_STRIPE_BITS 8

/*
 * A thread's allocated bytes are cut into intervals, and one byte of each is picked at random.
 * Thread-local storage may allocate, so a thread finds its state by its address. Two threads
 * may share one, and then count their bytes together.
 */
struct sample_stripe {
    _Alignas(64) _Atomic int64_t bytes_to_pick;
    _Atomic int64_t bytes_after_pick; /* up to the end of that interval */
    _Atomic int64_t interval_bytes;   /* its length, for which the pick stands */
};

extern struct sample_stripe sample_stripes[1 << SAMPLE_STRIPE_BITS];
extern _Atomic uint64_t sample_interval_bytes;
extern atomic_bool sample_is_on;

static inline struct sample_stripe *sample_own_stripe(void)
{
    uintptr_t thread = (uintptr_t)__builtin_thread_pointer();
    return &sample_stripes[thread * BLOCK_HASH >> (64 - SAMPLE_STRIPE_BITS)];
}

/* Whether the next block holds a picked byte. One as large as the interval gets a closer look. */
static inline bool sample_picks(size_t size)
{
    if (size >= atomic_load_explicit(&sample_interval_bytes, memory_order_relaxed)) {
        return true;
    }
    _Atomic int64_t *bytes_to_pick = &sample_own_stripe()->bytes_to_pick;
    int64_t left = atomic_load_explicit(bytes_to_pick, memory_order_relaxed) - (int64_t)size;
    atomic_store_explicit(bytes_to_pick, left, memory_order_relaxed);
    return left < 0;
}

struct allocation {
    enum block_source source;
    const void *address;
    size_t size;
    uint64_t count; /* of the blocks that it stands for, or 0 if that is yet to be drawn */
};

/* Takes each mapping, and each block for which sample_picks said yes. Keeps errno. */
void sample_allocation(const struct allocation *allocation);

/* Before sample_is_on is set. */
void sample_configure(uint64_t interval_bytes);

/* The samples since then that found no room among the blocks, or no stack to work on. */
uint64_t sample_lost_count(void);

#endif
