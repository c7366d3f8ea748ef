/* Why time passed for a thread. */
#ifndef ANALYZER_ENGINE_SELECT_CAUSE_H
#define ANALYZER_ENGINE_SELECT_CAUSE_H

#include "analyzer/engine/select/cursor.h"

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

/* The cause that a wall sample's state and stack show. A running thread gives CAUSE_CPU. */
enum cause cause_of_wall_sample(const struct model *model, const struct sample *sample);

#endif
