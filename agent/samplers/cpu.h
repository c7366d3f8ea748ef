/* Per-thread timers that signal a thread after each interval of its own CPU time. */
#ifndef AGENT_SAMPLERS_CPU_H
#define AGENT_SAMPLERS_CPU_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/threads/handler/thread_slot.h"

/* Starts the thread's timer. Its CPU time since the reading `from_ns` of its clock is counted. */
void cpu_timer_start(struct thread_slot *slot, int64_t from_ns);

/* Stops it, and counts the time that no signal has reported. Returns the clock's reading, or -1. */
int64_t cpu_timer_stop(struct thread_slot *slot);

bool cpu_uses_perf_events(void);

#endif
