/* Adds up, over longer and longer steps of time, what the input has for each second: the figures of
 * each request name, and each thread's time on a processor. */
#ifndef ANALYZER_INPUT_THINNING_SECONDS_H
#define ANALYZER_INPUT_THINNING_SECONDS_H

#include "analyzer/engine/model/model.h"
#include "analyzer/input/thinning/plan.h"

/* Starts zeroed. */
struct seconds {
    struct series {
        int64_t step_ns;
        size_t count; /* after the last time */
    } figures, schedules;
};

/* Does so if there are too many for the plan. The model's `thinned` gets the step of the figures.
 */
void seconds_fit(struct seconds *seconds, struct model *model, const struct thinning_plan *plan);

#endif
