/* The agent's clocks, in nanoseconds. */
#ifndef AGENT_CORE_HANDLER_CLOCK_H
#define AGENT_CORE_HANDLER_CLOCK_H

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "base/clock.h"

/* The one clock of a recording. It does not jump with the system's time. */
static inline int64_t clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* The kernel's id for a thread's CPU clock. libc gives it only for a pthread_t. */
static inline clockid_t clock_of_thread(pid_t tid)
{
    const unsigned per_thread_scheduler_clock = 6;
    return (clockid_t)(~(unsigned)tid << 3 | per_thread_scheduler_clock);
}

#endif
