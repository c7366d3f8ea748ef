/*
 * While the allocation sampler is on, JDK 20 and the first updates of 21 give a native thread that
 * attaches two JVMTI states, and later write to freed memory through the first (JDK-8319935).
 * This keeps the sampler away from a thread until it has its Thread object, as later JDKs do.
 */
#ifndef AGENT_HOTSPOT_ATTACHING_THREADS_H
#define AGENT_HOTSPOT_ATTACHING_THREADS_H

#include "agent/hotspot/code_patch.h"

/* The patch that installs a hook on those JDKs. */
struct named_patch *attaching_threads_patch(void);

/* The hook does nothing until this is called, after hotspot_learn. */
void attaching_threads_learn(void);

#endif
