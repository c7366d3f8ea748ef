/* What is really being recorded. That is less than the options ask for if a sampler cannot start.
 */
#ifndef AGENT_SAMPLERS_RUNNING_H
#define AGENT_SAMPLERS_RUNNING_H

#include <stdbool.h>
#include <stdint.h>

/* An interval of 0 is "off". */
struct running {
    int64_t cpu_interval_ns;
    int64_t wall_interval_ns;
    int64_t alloc_interval_bytes;
    int64_t native_interval_bytes;
    bool live;
    bool gc;
    bool requests;
    bool exceptions;
};

/* samplers_start fills it from the options. A sampler's `start` may change a field; nothing else
 * may. */
extern struct running running;

#endif
