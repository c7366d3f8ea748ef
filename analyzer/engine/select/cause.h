/* Why time passed for a thread. */
#ifndef ANALYZER_ENGINE_SELECT_CAUSE_H
#define ANALYZER_ENGINE_SELECT_CAUSE_H

#include "analyzer/engine/model/model.h"
#include "base/arena.h"

enum cause {
    CAUSE_CPU,
    CAUSE_RUNNABLE, /* it could run, and had no processor */
    CAUSE_GC,
    CAUSE_SAFEPOINT,
    CAUSE_LOCK,
    CAUSE_IO,
    CAUSE_SLEEP,
    CAUSE_WAIT,
    CAUSE_UNKNOWN,
    CAUSE_COUNT,
};

struct cause_description {
    const char *name;   /* as flags and JSON spell it */
    const char *phrase; /* follows a length of time: "12 ms for a lock" */
};

extern const struct cause_description CAUSES[CAUSE_COUNT];

#define ALL_CAUSES ((1U << CAUSE_COUNT) - 1)

/* The causes of a model's wall events. An event of a running thread may have several. */
struct causes;

/* They live as long as the model. NULL if memory ran out, and then the arena fails. */
const struct causes *causes_of(const struct model *model, struct arena *arena);

/* A share of a wall event, from 0 to 1. */
struct cause_part {
    double share;
    double share_before; /* of the causes before it */
    enum cause cause;
    bool is_last;
};

/* Of the event's time inside `bounds`: the share of all `wanted` causes, which has a bit for each.
 * With `is_split`, only that of the first of them that has any. */
struct cause_part causes_part(const struct causes *causes, size_t event, struct span bounds,
                              unsigned wanted, bool is_split);

/* A sentence on what the input cannot tell about the time of running threads, or NULL. */
const char *causes_caveat(const struct causes *causes);

#endif
