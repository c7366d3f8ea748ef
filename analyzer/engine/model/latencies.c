#include "analyzer/engine/model/latencies.h"

#include <math.h>

/* Counts are sums of fractions, so a rank is matched with a little room for rounding. */
#define RANK_TOLERANCE 1e-6

static double start_of(uint32_t bucket)
{
    return (double)latency_bucket_start_ns(bucket);
}

static double end_of(uint32_t bucket, double max_ns)
{
    return fmax(start_of(bucket) + 1, fmin(start_of(bucket + 1), max_ns + 1));
}

double latency_share_above(uint32_t bucket, double limit_ns, double max_ns)
{
    if (start_of(bucket) >= limit_ns + 1 || start_of(bucket + 1) <= limit_ns + 1) {
        return start_of(bucket) >= limit_ns + 1;
    }
    double end = end_of(bucket, max_ns);
    return fmax(0, fmin(1, (end - (limit_ns + 1)) / (end - start_of(bucket))));
}

/* The bucket of the time with this rank, from 1. `*before` is the count in the buckets below. */
static uint32_t bucket_of_rank(const struct latencies *latencies, double rank, double *before)
{
    uint32_t found = 0;
    double seen = 0;
    for (uint32_t bucket = 0; bucket < LATENCY_BUCKET_COUNT && seen < rank - RANK_TOLERANCE;
         bucket++) {
        if (latencies->counts[bucket] > 0) {
            found = bucket;
            *before = seen;
            seen += latencies->counts[bucket];
        }
    }
    return found;
}

double latencies_percentile(const struct latencies *latencies, double percent)
{
    double rank = fmax(1, ceil(latencies->total * percent / 100 - RANK_TOLERANCE));
    if (latencies->total <= 0 || rank >= latencies->total) {
        return latencies->total > 0 ? latencies->max_ns : NAN;
    }
    double before = 0;
    uint32_t bucket = bucket_of_rank(latencies, rank, &before);
    double place = fmax(0, fmin(1, (rank - before - 0.5) / latencies->counts[bucket]));
    double width = end_of(bucket, latencies->max_ns) - start_of(bucket);
    return fmin(latencies->max_ns, floor(start_of(bucket) + place * width));
}

double latencies_edge(const struct latencies *latencies, double percent)
{
    double rank =
        fmin(latencies->total, floor(latencies->total * percent / 100 + RANK_TOLERANCE) + 1);
    double before = 0;
    return latencies->total > 0 ? start_of(bucket_of_rank(latencies, rank, &before)) - 1 : NAN;
}

struct latency_range latencies_between(const struct latencies *latencies, double above_ns,
                                       double up_to_ns)
{
    double count = 0;
    double sum_ns = 0;
    for (uint32_t bucket = 0; bucket < LATENCY_BUCKET_COUNT; bucket++) {
        if (latencies->counts[bucket] > 0) {
            double share = latency_share_above(bucket, above_ns, latencies->max_ns) -
                           latency_share_above(bucket, up_to_ns, latencies->max_ns);
            double first = fmax(start_of(bucket), above_ns + 1);
            double last = fmin(end_of(bucket, latencies->max_ns) - 1, up_to_ns);
            count += share * latencies->counts[bucket];
            sum_ns += share > 0 ? share * latencies->counts[bucket] * (first + last) / 2 : 0;
        }
    }
    return (struct latency_range){count, count > 0 ? sum_ns / count : NAN};
}
