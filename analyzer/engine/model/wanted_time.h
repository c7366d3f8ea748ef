/* The time of which a command needs samples. A reader may skip the samples and the single requests
 * of other times. */
#ifndef ANALYZER_ENGINE_MODEL_WANTED_TIME_H
#define ANALYZER_ENGINE_MODEL_WANTED_TIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    int64_t start_ns;
    int64_t end_ns;
};

enum {
    MAX_WANTED_SPANS = 4
};

/* Zeroed, it is all of the time. */
struct wanted_time {
    struct span spans[MAX_WANTED_SPANS];
    size_t count;
    int64_t stop_ns; /* if above 0, a reader may skip all that comes later */
};

static inline bool wanted_time_meets(const struct wanted_time *wanted, struct span span)
{
    bool meets = wanted->count == 0;
    for (size_t i = 0; i < wanted->count; i++) {
        meets |=
            span.start_ns <= wanted->spans[i].end_ns && span.end_ns >= wanted->spans[i].start_ns;
    }
    return meets;
}

#endif
