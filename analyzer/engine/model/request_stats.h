/* Exact figures for all requests of one name, which the input gives for about each second. */
#ifndef ANALYZER_ENGINE_MODEL_REQUEST_STATS_H
#define ANALYZER_ENGINE_MODEL_REQUEST_STATS_H

#include <stdint.h>

/* The requests of one name that ended in the `length_ns` before `time_ns`. */
struct request_stats {
    int64_t time_ns;
    int64_t length_ns;
    int64_t count;
    int64_t errors;
    int64_t latency_ns; /* the sum */
    int64_t max_latency_ns;
    int64_t cpu_ns;      /* negative if unknown */
    int64_t alloc_bytes; /* negative if unknown */
    double cpu_squares;  /* the sum of each request's square */
    double alloc_squares;
    int64_t async_count;   /* those that went on after their handler had returned */
    int64_t unfollowed_ns; /* the part of `latency_ns` in which no thread was followed for them */
    uint32_t context;      /* has only the label KEY_REQUEST */
    uint32_t process;
    uint32_t first_bucket; /* in the model's `latency_counts` */
    uint32_t bucket_count;
};

/* One bucket of a histogram; see profile/latency_buckets.h. */
struct latency_count {
    int64_t bucket;
    int64_t count;
};

#endif
