/* The buckets of a latency histogram. Below 64 ns each nanosecond has one. From there on each
 * doubling has 32, so a bucket's middle is within 1.6% of every time in it. */
#ifndef PROFILE_LATENCY_BUCKETS_H
#define PROFILE_LATENCY_BUCKETS_H

#include <stdint.h>

#define LATENCY_BUCKET_BITS 5
#define LATENCY_BUCKETS_PER_DOUBLING (1U << LATENCY_BUCKET_BITS)
/* A longer time, from about 39 hours on, counts as this one. */
#define MAX_LATENCY_BITS 47
#define MAX_LATENCY_NS ((UINT64_C(1) << MAX_LATENCY_BITS) - 1)
#define LATENCY_BUCKET_COUNT ((MAX_LATENCY_BITS - LATENCY_BUCKET_BITS + 1U) << LATENCY_BUCKET_BITS)

static inline uint32_t latency_bucket(uint64_t latency_ns)
{
    uint64_t time = latency_ns < MAX_LATENCY_NS ? latency_ns : MAX_LATENCY_NS;
    uint32_t top_bit = 63 - (uint32_t)__builtin_clzll(time | LATENCY_BUCKETS_PER_DOUBLING);
    uint32_t shift = top_bit - LATENCY_BUCKET_BITS;
    return shift * LATENCY_BUCKETS_PER_DOUBLING + (uint32_t)(time >> shift);
}

/* The shortest time in the bucket. The bucket ends where the next one starts. */
static inline uint64_t latency_bucket_start_ns(uint32_t bucket)
{
    uint32_t doubling = bucket / LATENCY_BUCKETS_PER_DOUBLING;
    uint32_t shift = doubling > 0 ? doubling - 1 : 0;
    return (uint64_t)(bucket - shift * LATENCY_BUCKETS_PER_DOUBLING) << shift;
}

#endif
