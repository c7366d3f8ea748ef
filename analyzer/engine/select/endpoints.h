/* The exact figures of a view's requests: those with the selected names that ended in its window.
 */
#ifndef ANALYZER_ENGINE_SELECT_ENDPOINTS_H
#define ANALYZER_ENGINE_SELECT_ENDPOINTS_H

#include "analyzer/engine/model/latencies.h"
#include "analyzer/engine/select/view.h"

/* An amount that each request used, by its threads' own counters. NAN if it is not known. */
struct request_amount {
    double sum;
    double squares;
};

/* A number that is not known is NAN. With --slower-than, only the count and the times are known. */
struct request_sum {
    const char *name; /* owned by the model; NULL for a sum over all names */
    uint32_t context; /* of the name */
    double count;
    double errors;
    double mean_ns;
    double p50_ns;
    double p90_ns;
    double p99_ns;
    double max_ns;
    struct request_amount cpu;
    struct request_amount alloc;
    double async_count;
    double unfollowed_share; /* of the requests' time, from 0 to 1 */
    double handed_on_share;  /* of the mean request's time, unfollowed as it was asynchronous */
    double estimated_count;  /* the part of `count` from seconds that the window cuts through */
};

/* Adds up all of the view's requests, and fills `latencies` unless that is NULL. */
struct request_sum view_requests(const struct view *view, struct latencies *latencies);

/* The part of the window from its first second with a request, of any name, to its last. It is
 * empty if there is none. */
struct span view_span_of_requests(const struct view *view);

struct endpoints {
    struct request_sum *items; /* by falling total time */
    size_t count;
};

/* A sum for each name that has requests in the view. They live in the arena. */
struct endpoints view_endpoints(const struct view *view, struct arena *arena);

/* The view of the requests with this sum's name alone. */
struct view view_with_endpoint(const struct view *view, const struct request_sum *endpoint,
                               struct arena *arena);

/* The share of these figures that belongs to the view, from 0 to 1. */
double view_share_of(const struct view *view, const struct request_stats *stats);

/* Whether the request has a selected name, and ended in the window. */
bool view_has_request(const struct view *view, const struct record *request);

/* Applies --slower-than, if it was given. view_open does that; call it again after moving the
 * window, so that a percentile is the window's own. If memory runs out, the arena fails. */
void view_select_slow(struct view *view, struct arena *arena);

/* The sum's amount of the view's metric, if the counters measured just what the view selects. */
struct request_amount request_amount_of(const struct view *view, const struct request_sum *sum);

/* For a model without requests: the likely cause, as part of a sentence. */
const char *why_no_requests(const struct model *model);

#endif
