/* Per-thread timers that signal a thread after each interval of its own CPU time. */
#ifndef AGENT_SAMPLERS_CPU_H
#define AGENT_SAMPLERS_CPU_H

#include <stdbool.h>

/*
 * Counts the CPU time of the native threads that block the signal, or whose stacks have no room for
 * it. If `is_thorough`, it also checks that the other native threads still have room.
 */
void cpu_check_native_threads(bool is_thorough);

/* Stops every thread's timer, and counts the time that no signal has reported. */
void cpu_stop_all(void);

bool cpu_uses_perf_events(void);

#endif
