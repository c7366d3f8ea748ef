/*
 * Where the agent cannot set the sample points, the allocation sampler of JDK 11 to 24 is biased by
 * about the share of its picks that are small and outside TLABs. This warns when that is large.
 */
#ifndef AGENT_SAMPLERS_SAMPLER_BIAS_H
#define AGENT_SAMPLERS_SAMPLER_BIAS_H

#include <stdbool.h>

#include "agent/threads/handler/thread_slot.h"

/* Counts an object that the JVM picked, on the thread that allocated it. */
void sampler_bias_count(struct thread_slot *slot, bool is_small_and_outside);

/* Judges all threads together, once there are enough picks or the recording ends. */
void sampler_bias_check(bool is_last);

#endif
