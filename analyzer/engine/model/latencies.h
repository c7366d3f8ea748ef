/* A histogram of latencies, with the buckets of profile/latency_buckets.h. */
#ifndef ANALYZER_ENGINE_MODEL_LATENCIES_H
#define ANALYZER_ENGINE_MODEL_LATENCIES_H

#include "profile/latency_buckets.h"

/* Starts zeroed. Counts are fractions where a window cuts through a second. */
struct latencies {
    double counts[LATENCY_BUCKET_COUNT];
    double total;
    double max_ns;
};

/* The share of a bucket that lies above `limit_ns`, if no time in it is longer than `max_ns`. */
double latency_share_above(uint32_t bucket, double limit_ns, double max_ns);

/* The nearest-rank percentile, placed inside its bucket by its rank there. NAN if it is empty. */
double latencies_percentile(const struct latencies *latencies, double percent);

/* A time that parts the histogram between two buckets, so that counts on either side are exact. At
 * least the times beyond this percentile are longer. NAN if it is empty. */
double latencies_edge(const struct latencies *latencies, double percent);

struct latency_range {
    double count;
    double mean_ns; /* NAN if the count is 0 */
};

/* The times that are longer than `above_ns`, and no longer than `up_to_ns`. */
struct latency_range latencies_between(const struct latencies *latencies, double above_ns,
                                       double up_to_ns);

#endif
