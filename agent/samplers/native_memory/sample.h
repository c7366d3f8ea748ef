/* Picks native allocations at random, and takes their stacks. It runs inside other code's malloc.
 */
#ifndef AGENT_SAMPLERS_NATIVE_MEMORY_SAMPLE_H
#define AGENT_SAMPLERS_NATIVE_MEMORY_SAMPLE_H

#include "agent/samplers/native_memory/blocks.h"

#define SAMPLE_STRIPE_BITS 8
#define SAMPLE_MULTIPLIER UINT64_C(6364136223846793005)
#define SAMPLE_INCREMENT UINT64_C(1442695040888963407)

/*
 * Thread-local storage may allocate, so threads share these random states by their addresses. Two
 * that meet may draw the same number, which biases neither.
 */
struct sample_stripe {
    _Alignas(64) _Atomic uint64_t random;
};

extern struct sample_stripe sample_stripes[1 << SAMPLE_STRIPE_BITS];
extern _Atomic uint64_t sample_interval_bytes;
extern atomic_bool sample_is_on;

/* Says yes with a chance of size / interval, and always for a larger block. */
static inline bool sample_picks(size_t size)
{
    uintptr_t thread = (uintptr_t)__builtin_thread_pointer();
    _Atomic uint64_t *state =
        &sample_stripes[thread * BLOCK_HASH >> (64 - SAMPLE_STRIPE_BITS)].random;
    uint64_t random =
        atomic_load_explicit(state, memory_order_relaxed) * SAMPLE_MULTIPLIER + SAMPLE_INCREMENT;
    atomic_store_explicit(state, random, memory_order_relaxed);
    uint64_t interval = atomic_load_explicit(&sample_interval_bytes, memory_order_relaxed);
    return (random >> 32) * interval >> 32 < size;
}

struct allocation {
    enum block_source source;
    const void *address;
    size_t size;
    uint64_t count; /* of the blocks that it stands for; 0 for one that sample_picks has picked */
};

/* Records an allocation of the calling thread, and keeps errno. */
void sample_allocation(const struct allocation *allocation);

/* Before sample_is_on is set. */
void sample_configure(uint64_t interval_bytes);

/* The samples since then that found no room among the blocks, or no stack to work on. */
uint64_t sample_lost_count(void);

#endif
