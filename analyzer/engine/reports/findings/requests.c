/* The finding about a long tail of requests. */
#include "analyzer/engine/reports/findings/finding.h"

#include "analyzer/engine/reports/requests/tail.h"
#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/select/names.h"

/* A tail is long if it takes this many times the median, and this much more. */
#define TAIL_FACTOR 5.0
#define TAIL_EXTRA_NS 20e6
#define TAIL_PERCENT 0.5

/* The first requests of a JVM are always slow, so a tail has more than those. */
enum {
    MIN_TAIL_REQUESTS = 10,
    MIN_REQUESTS = 50,
    MAX_NAMES_EXAMINED = 100,
};

/* The time that the tail's requests exceed, or 0 if the tail is not long. */
static double tail_start_ns(const struct view *view, const struct request_sum *endpoint,
                            struct arena *arena)
{
    if (endpoint->count < MIN_REQUESTS || endpoint->max_ns < endpoint->p50_ns + TAIL_EXTRA_NS) {
        return 0;
    }
    struct view alone = view_with_endpoint(view, endpoint, arena);
    struct latencies latencies;
    view_requests(&alone, &latencies);
    double time_ns = latencies_percentile(
        &latencies, 100 - fmax(TAIL_PERCENT, percent_of(MIN_TAIL_REQUESTS - 1, endpoint->count)));
    return time_ns >= TAIL_FACTOR * endpoint->p50_ns && time_ns >= endpoint->p50_ns + TAIL_EXTRA_NS
               ? time_ns
               : 0;
}

struct finding find_slow_requests(const struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct view all = *inquiry->view;
    all.keeps_request = NULL;
    struct endpoints endpoints = view_endpoints(&all, arena);
    const struct request_sum *worst = NULL;
    double worst_ns = 0; /* the extra time of its tail, in all */
    for (size_t i = 0; i < endpoints.count && i < MAX_NAMES_EXAMINED; i++) {
        const struct request_sum *endpoint = &endpoints.items[i];
        double start_ns = tail_start_ns(&all, endpoint, arena);
        double extra_ns = (start_ns - endpoint->p50_ns) *
                          fmax(MIN_TAIL_REQUESTS, endpoint->count * TAIL_PERCENT / 100);
        if (extra_ns > worst_ns) {
            worst = endpoint;
            worst_ns = extra_ns;
        }
    }
    if (!worst) {
        return NOTHING;
    }
    struct view alone = view_with_endpoint(&all, worst, arena);
    struct tail tail = tail_measure(&alone, arena);
    return (struct finding){
        "slow_requests",
        worst_ns,
        arena_format(arena, "%s has a long tail: p99 is %s, and p50 %s", worst->name,
                     as_time(worst->p99_ns).text, as_time(worst->p50_ns).text),
        arena_format(arena, "The slowest 1%% take %s.", tail_text(&tail, arena)),
        "requests",
        arena_format(arena, " --explain %s", name_shell_quote(arena, worst->name))};
}
