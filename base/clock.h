/* The system's clocks, in nanoseconds. All of this is safe in a signal handler. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include "base/units.h"

#include <time.h>

/* Returns -1 if there is no such clock, as for a thread that has exited. */
static inline int64_t clock_read(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * NS_PER_SECOND + time.tv_nsec : -1;
}

static inline struct timespec clock_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_SECOND, .tv_nsec = ns % NS_PER_SECOND};
}

#endif
