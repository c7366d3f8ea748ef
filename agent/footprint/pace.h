/* Keeps a reading whose cost is not known beforehand to a share of one processor. */
#ifndef AGENT_FOOTPRINT_PACE_H
#define AGENT_FOOTPRINT_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* Starts with only the first two. */
struct pace {
    int64_t divisor;  /* each nanosecond of CPU time takes this many to earn */
    int64_t burst_ns; /* the most CPU time that can be saved up, and what there is at first */
    int64_t paid_ns;  /* the time at which all that was spent will have been earned */
};

static inline bool pace_allows(const struct pace *pace, int64_t now_ns)
{
    return pace->paid_ns - now_ns <= pace->burst_ns * pace->divisor;
}

static inline void pace_spend(struct pace *pace, int64_t now_ns, int64_t cpu_ns)
{
    pace->paid_ns = (pace->paid_ns > now_ns ? pace->paid_ns : now_ns) + cpu_ns * pace->divisor;
}

#endif
