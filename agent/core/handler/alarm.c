#include "agent/core/handler/alarm.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/core/handler/clock.h"

#define RUNG 1U
#define NUDGED 2U

void alarm_reset(struct alarm *alarm)
{
    atomic_store(&alarm->state, 0);
}

static void wake(struct alarm *alarm, unsigned reason)
{
    /* Samples on every core may nudge, so only the first one writes. */
    if ((atomic_load(&alarm->state) & reason) == 0 &&
        (atomic_fetch_or(&alarm->state, reason) & reason) == 0) {
        syscall(SYS_futex, &alarm->state, FUTEX_WAKE_PRIVATE, INT_MAX);
    }
}

void alarm_ring(struct alarm *alarm)
{
    wake(alarm, RUNG);
}

void alarm_nudge(struct alarm *alarm)
{
    wake(alarm, NUDGED);
}

bool alarm_wait(struct alarm *alarm, int64_t deadline_ns)
{
    struct timespec deadline = clock_timespec(deadline_ns);
    while (atomic_load(&alarm->state) == 0 && clock_now() < deadline_ns) {
        syscall(SYS_futex, &alarm->state, FUTEX_WAIT_BITSET_PRIVATE, 0, &deadline, NULL,
                FUTEX_BITSET_MATCH_ANY);
    }
    return (atomic_fetch_and(&alarm->state, ~NUDGED) & RUNG) != 0;
}
