#ifndef AGENT_SAMPLERS_GC_H
#define AGENT_SAMPLERS_GC_H

#include <stdint.h>

/* The number of pauses that found no room in the buffer since the last call. */
uint64_t gc_take_lost_pauses(void);

/*
 * The heap in use after the last pause, while the collector may be running without a break: for as
 * long after a pause as that took, and a second more if it left the heap nearly full. Otherwise -1.
 */
int64_t gc_heap_used_while_busy(void);

#endif
