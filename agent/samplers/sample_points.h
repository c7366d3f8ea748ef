/*
 * Before JDK 25 the JVM's allocation sampler loses count where objects go outside TLABs, and so
 * favours small objects that follow large ones (JDK-8356372). This sets the sample points in its
 * place, at random distances along the thread's exact count of allocated bytes.
 */
#ifndef AGENT_SAMPLERS_SAMPLE_POINTS_H
#define AGENT_SAMPLERS_SAMPLE_POINTS_H

#include <stdbool.h>
#include <stdint.h>

/* At launch the JVM has no threads yet, so its code is changed without a safepoint. */
void sample_points_prepare(void);

/* Returns false if the JVM goes on setting the points. */
bool sample_points_start(int64_t interval_bytes);

void sample_points_stop(void);

#endif
