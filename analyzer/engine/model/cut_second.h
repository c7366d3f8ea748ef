/* Which of a second's requests ended inside a span that cuts through that second. Those that were
 * kept one by one say when they ended. Of the others, the span takes its share of the time. */
#ifndef ANALYZER_ENGINE_MODEL_CUT_SECOND_H
#define ANALYZER_ENGINE_MODEL_CUT_SECOND_H

#include "analyzer/engine/model/model.h"
#include "profile/latency_buckets.h"

struct cut_second {
    double share; /* of the second's time; with 0 or 1, the tables are not filled */
    uint32_t kept[LATENCY_BUCKET_COUNT];
    uint32_t kept_inside[LATENCY_BUCKET_COUNT];
};

static inline struct span request_stats_span(const struct request_stats *stats)
{
    return (struct span){stats->time_ns - stats->length_ns, stats->time_ns};
}

/* The share of the second's time that lies inside `bounds`, from 0 to 1. */
double request_stats_share(const struct request_stats *stats, struct span bounds);

void cut_second_fill(struct cut_second *cut, const struct model *model,
                     const struct request_stats *stats, struct span bounds);

struct cut_count {
    double count;
    double estimated; /* the part of `count` that goes by the share of the time */
};

/* How many requests of one of the second's buckets ended inside. Neighbouring spans add up. */
struct cut_count cut_second_count(const struct cut_second *cut, struct latency_count bucket);

#endif
