/*
 * While the allocation sampler is on, JDK 20 and the first updates of 21 give a native thread that
 * attaches two JVMTI states, and later write to freed memory through the first (JDK-8319935).
 * This keeps the sampler away from a thread until it has its Thread object, as later JDKs do.
 */
#ifndef AGENT_HOTSPOT_ATTACHING_THREADS_H
#define AGENT_HOTSPOT_ATTACHING_THREADS_H

#include <jvmti.h>

/* Installs a hook on those JDKs, once and for good, if libjvm has its symbols. */
void attaching_threads_protect(jvmtiEnv *jvmti);

/* The hook does nothing until this is called, after hotspot_learn. */
void attaching_threads_learn(void);

#endif
