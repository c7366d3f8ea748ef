/* Counts the work that a JVM does while it warms up. */
#ifndef AGENT_HOTSPOT_WARM_UP_H
#define AGENT_HOTSPOT_WARM_UP_H

#include <stdint.h>

/* Each is -1 if unknown. */
struct warm_up_counts {
    int64_t loaded_classes;
    int64_t compilations;
    int64_t deoptimizations; /* times that compiled code met a case that it had left out */
};

/* Starts to count from now. */
void warm_up_start(void);

/* The counts since the last call, or since the start. */
struct warm_up_counts warm_up_take(void);

#endif
