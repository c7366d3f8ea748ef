/* The agent's clocks, in nanoseconds. */
#ifndef AGENT_CORE_HANDLER_CLOCK_H
#define AGENT_CORE_HANDLER_CLOCK_H

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define MICROSECOND_NS INT64_C(1000)
#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS INT64_C(1000000000)

/* Returns -1 if there is no such clock, as for a thread that has exited. */
static inline int64_t clock_read(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * SECOND_NS + time.tv_nsec : -1;
}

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

static inline struct timespec clock_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / SECOND_NS, .tv_nsec = ns % SECOND_NS};
}

#endif
