/* Methods over time: what history.c works out, and chart.c and versions.c show. */
#ifndef ANALYZER_FLEET_HISTORY_H
#define ANALYZER_FLEET_HISTORY_H

#include "analyzer/fleet/catalog.h"

/* A sum is of rates, or of live sizes, each multiplied by the replica time for which it held. */
struct series {
    const char *name;
    uint64_t id; /* of the name */
    double sum;
    double *sums; /* by step */
};

struct history {
    const struct history_options *options;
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

struct version_start {
    int64_t time_ns;
    const char *service;
    const char *version;
    bool is_change; /* the service ran before, in another version */
};

struct version_starts {
    struct version_start *items; /* by time; they live in the catalog */
    size_t count;
    size_t service_count;
};

/* When each version began to run, or came back. Versions that run side by side start once. */
struct version_starts versions_find(struct catalog *catalog, struct span window);

void chart_describe(const struct history *history, struct version_starts versions,
                    struct result *result);

#endif
