/* Adds up, over longer and longer steps of time, what the input has for each second: the figures of
 * each request name, and each thread's time on a processor. */
#ifndef ANALYZER_INPUT_THINNING_TIME_STEPS_H
#define ANALYZER_INPUT_THINNING_TIME_STEPS_H

#include "analyzer/engine/model/model.h"
#include "analyzer/input/thinning/plan.h"

/* Starts zeroed. */
struct time_steps {
    struct series {
        int64_t step_ns;
        size_t count; /* after the last time */
    } figures, schedules;
};

/* Does so if there are too many for the plan. The model's `thinned` gets the step of the figures.
 */
void time_steps_fit(struct time_steps *steps, struct model *model,
                    const struct thinning_plan *plan);

#endif
