#include "agent/alarm.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/handler/clock.h"

void alarm_reset(struct alarm *alarm)
{
    atomic_store(&alarm->has_rung, 0);
}

void alarm_ring(struct alarm *alarm)
{
    atomic_store(&alarm->has_rung, 1);
    syscall(SYS_futex, &alarm->has_rung, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool alarm_wait(struct alarm *alarm, int64_t deadline_ns)
{
    struct timespec deadline = clock_timespec(deadline_ns);
    while (atomic_load(&alarm->has_rung) == 0 && clock_now() < deadline_ns) {
        syscall(SYS_futex, &alarm->has_rung, FUTEX_WAIT_BITSET_PRIVATE, 0, &deadline, NULL,
                FUTEX_BITSET_MATCH_ANY);
    }
    return atomic_load(&alarm->has_rung) != 0;
}
