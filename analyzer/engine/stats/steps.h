/* A window in even steps of time. */
#ifndef ANALYZER_ENGINE_STATS_STEPS_H
#define ANALYZER_ENGINE_STATS_STEPS_H

#include "analyzer/engine/select/view.h"

/* The last step may be shorter. */
struct steps {
    struct span window;
    int64_t length_ns;
    size_t count; /* 0 if the input has no times */
};

/* At most `max_count` steps of a round length, which is at least `min_step_ns`. */
struct steps steps_of(const struct view *view, size_t max_count, int64_t min_step_ns);

/* The step that holds a time; the nearest one for a time outside the window. */
size_t steps_index(const struct steps *steps, int64_t time_ns);

struct span steps_span(const struct steps *steps, size_t index);

/* One character of a drawing of steps, whose height is `share`, from 0 to 1. */
const char *steps_block(double share);

#endif
