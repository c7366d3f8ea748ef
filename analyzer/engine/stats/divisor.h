/* What a tree's sums are divided by when they are shown per request. */
#ifndef ANALYZER_ENGINE_STATS_DIVISOR_H
#define ANALYZER_ENGINE_STATS_DIVISOR_H

#include "analyzer/engine/stats/tree.h"

/* Zeroed, it divides by 1. */
struct divisor {
    double all;            /* the requests of the view */
    const double *by_name; /* by the model's string of a request's name; or NULL */
    const struct model *model;
};

/* The requests that the view's input counted. The table lives in the arena. */
struct divisor divisor_of_requests(const struct view *view, struct arena *arena);

/* A row at or below a level of requests is divided by the requests of that name, and any other by
 * all. `levels` are the tree's first ones. */
double divisor_for(const struct divisor *divisor, const struct tree *tree, const struct node *node,
                   const struct dimension *const *levels, size_t level_count);

#endif
