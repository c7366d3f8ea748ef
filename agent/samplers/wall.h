#ifndef AGENT_SAMPLERS_WALL_H
#define AGENT_SAMPLERS_WALL_H

#include <stdint.h>

/* The CPU time that the wall sampler's thread has used in this recording. */
int64_t wall_sampler_cpu_ns(void);

#endif
