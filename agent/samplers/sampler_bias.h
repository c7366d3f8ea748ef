/*
 * Before JDK 25 the JVM's allocation sampler is biased where small objects go outside TLABs, by
 * about their share of its picks. This watches that share, and warns when it is large.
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
