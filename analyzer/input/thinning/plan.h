/* How far a command lets its input be thinned. */
#ifndef ANALYZER_INPUT_THINNING_PLAN_H
#define ANALYZER_INPUT_THINNING_PLAN_H

#include "analyzer/engine/model/wanted_time.h"

/* Zeroed, it merges nothing. */
struct thinning_plan {
    size_t start_count; /* nothing is merged until there are this many events and requests */
    /* How many events of a kind may stay, beyond one for each set of like events. With 0, only the
     * sums are wanted, and so all timed records and histograms are dropped. */
    size_t spare_count;
    bool keeps_threads; /* events of different threads are never alike */
    struct span window; /* nor are those on different sides of its ends; zeroed if there is none */
};

/* Whether the span is before the window (0), in it (1) or after it (2); -1 if it crosses an end. */
static inline int side_of_window(struct span window, struct span span)
{
    int first = (span.start_ns >= window.start_ns) + (span.start_ns >= window.end_ns);
    int last = (span.end_ns >= window.start_ns) + (span.end_ns >= window.end_ns);
    return first == last ? first : -1;
}

#endif
