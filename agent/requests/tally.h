/*
 * Adds up the requests of each name as they end, until the writer takes the sums. No request passes
 * through a buffer that could fill, so the counts are exact at any rate.
 */
#ifndef AGENT_REQUESTS_TALLY_H
#define AGENT_REQUESTS_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "profile/latency_buckets.h"

#define MAX_SLOWEST_REQUESTS 5

struct finished_request {
    uint64_t context;
    int64_t start_ns;
    int64_t latency_ns;
    int64_t unfollowed_ns; /* in which no thread was known to work or wait for it */
    int64_t cpu_ns;
    int64_t allocated_bytes;
    uint64_t trace_id[2];   /* the high half first; both 0 if it has none */
    uint64_t thread_serial; /* 0 if it did not end on a thread that it ran on */
    uint16_t thread_index;
    bool is_error;
    bool is_asynchronous;
    bool is_published; /* as an EVENT_REQUEST_END, because it was sampled */
};

struct tally {
    uint64_t count, errors, asynchronous_count;
    uint64_t latency_ns, unfollowed_ns, cpu_ns, allocated_bytes;
    double cpu_squares, allocated_squares;
    int slowest_count;
    struct finished_request slowest[MAX_SLOWEST_REQUESTS]; /* the slowest first */
    uint32_t buckets[LATENCY_BUCKET_COUNT];
};

/* Requests are counted only while this is on. */
void tallies_set_open(bool is_open);

/* Counts a request under the name in its context. Any thread may call it, but no signal handler. */
void tally_add(const struct finished_request *request);

/* The sums since the last call, for the caller to free, or NULL if no such request has ended. */
struct tally *tally_take(uint32_t name);

/* How many names have sums to take. */
size_t tallies_count(void);

/* Throws away all sums. */
void tallies_clear(void);

#endif
