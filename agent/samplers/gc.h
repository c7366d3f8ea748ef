#ifndef AGENT_SAMPLERS_GC_H
#define AGENT_SAMPLERS_GC_H

#include <stdint.h>

/* The number of pauses that found no room in the buffer since the last call. */
uint64_t gc_take_lost_pauses(void);

#endif
