/* Reads the counter behind ThreadMXBean.getThreadAllocatedBytes, without calling the JVM. */
#ifndef AGENT_HOTSPOT_ALLOCATED_BYTES_H
#define AGENT_HOTSPOT_ALLOCATED_BYTES_H

#include <stdint.h>

#include "agent/hotspot/handler/java_thread.h"

/*
 * All that the calling thread has allocated, for a native method to call. `memo` is the thread's
 * own, and starts as 0. Needs layout.knows_tlab.
 */
uint64_t allocated_bytes_read(const struct java_thread *thread, uint64_t *memo);

#endif
