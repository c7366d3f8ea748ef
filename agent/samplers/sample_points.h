/*
 * Sets the points of the JVM's allocation sampler in its place, along each thread's exact count of
 * allocated bytes. Before JDK 25 the JVM loses count where objects go outside TLABs, and so favours
 * small objects that follow large ones (JDK-8356372). From JDK 25 it picks unevenly on short
 * threads.
 */
#ifndef AGENT_SAMPLERS_SAMPLE_POINTS_H
#define AGENT_SAMPLERS_SAMPLE_POINTS_H

#include <stdint.h>

#include "agent/hotspot/sampler_hook.h"

/* It moves the `points` of the thread's slot to the end of the object. */
sample_chooser sample_points_choose;

/*
 * A thread that attaches allocates before it has a slot. This is after how many bytes to look at it
 * again: a small share of those it has, as what it allocates until then goes unseen.
 */
size_t sample_points_retry_distance(JNIEnv *env, uint64_t interval);

/* With 0, the choice is left to the JVM. */
void sample_points_set_interval(uint64_t bytes);

#endif
