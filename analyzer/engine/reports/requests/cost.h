/* What one request of each name costs in a metric, and how far another run could differ. */
#ifndef ANALYZER_ENGINE_REPORTS_REQUESTS_COST_H
#define ANALYZER_ENGINE_REPORTS_REQUESTS_COST_H

#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/stats/tally.h"

struct endpoint_cost {
    const struct request_sum *requests;
    double each;     /* per request */
    double variance; /* of `each`, between runs of the same code */
};

struct request_costs {
    struct endpoint_cost *items; /* sorted by name */
    size_t count;
    double requests;
    bool is_exact;           /* from the threads' counters; else from the samples of each name */
    bool skips_cold_start;   /* the first seconds of some name were left out */
    bool has_only_cold_name; /* some name has no requests after its first second */
    struct tally sampled;    /* all of the view's samples */
    struct tally outside;    /* those that belong to no request */
};

enum cost_source {
    COST_SAMPLED,
    COST_EXACT,           /* where the counters measured what the view selects */
    COST_EXACT_WHEN_WARM, /* and without the first seconds, in which classes still load */
};

/* Lives in the arena. */
struct request_costs request_costs_of(const struct view *view, enum cost_source source,
                                      struct arena *arena);

/* The cost of the requests with this name, or NULL. */
const struct endpoint_cost *request_costs_find(const struct request_costs *costs, const char *name);

/* The mean cost of a request, if the names had the shares that they have in `mix`. A name that
 * `costs` lacks keeps its cost in `mix`. Sets `*variance`. */
double request_costs_mean(const struct request_costs *costs, const struct request_costs *mix,
                          double *variance);

#endif
