/* What the kernel takes to interrupt a thread with a signal, which no handler can time. */
#ifndef AGENT_SAMPLERS_SIGNAL_COST_H
#define AGENT_SAMPLERS_SIGNAL_COST_H

#include <stdint.h>

/*
 * The cost of one signal in nanoseconds, with warm caches; 0 while the agent has no signal. The
 * first call measures it on the calling thread, which takes 1 ms if perf events are in use.
 */
int64_t signal_cost_ns(void);

#endif
