/* Methods over time: what history.c works out, and chart.c shows. */
#ifndef ANALYZER_FLEET_SERIES_H
#define ANALYZER_FLEET_SERIES_H

#include "analyzer/fleet/renumbering.h"

/* Each sum adds up rates, or live sizes, weighted by how long each replica had them. */
struct series {
    const char *name;
    uint64_t id; /* as struct renumbering has it */
    double sum;
    double *sums; /* by step */
};

struct history {
    const struct history_options *options;
    struct renumbering renumbering;
    struct span window;
    int64_t origin_ns; /* of the first step: a multiple of the step, at or before the window */
    int64_t step_ns;
    size_t step_count;
    struct series replica_time; /* as of a rate of 1 */
    struct series whole;
    struct series *methods;
    size_t method_count;
};

static inline size_t history_step_at(const struct history *history, int64_t time_ns)
{
    return (size_t)((time_ns - history->origin_ns) / history->step_ns);
}

#endif
