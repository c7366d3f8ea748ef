#include "agent/samplers/lock_watch/deadlocks.h"

#include "agent/core/handler/clock.h"
#include "agent/hotspot/jvm.h"

#define MIN_DEADLOCK_NS (NS_PER_SECOND / 2)
/* Code that takes locks with a time limit may count on that limit to break a cycle. */
#define MIN_TIMED_DEADLOCK_NS (10 * NS_PER_SECOND)

static bool has_time_limit(const struct lock_wait *wait)
{
    jint state = 0;
    if (wait->monitor == 0) {
        (*jvm.jvmti)->GetThreadState(jvm.jvmti, wait->slot->thread_object, &state);
    }
    return (state & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT) != 0;
}

/* Returns 0 if the cycle may yet be chance, or end by itself. */
static int64_t deadlocked_since(const struct lock_wait *first, int64_t now)
{
    int64_t since_ns = 0;
    int64_t needed_ns = MIN_DEADLOCK_NS;
    const struct lock_wait *wait = first;
    do {
        since_ns = wait->unchanged_since_ns > since_ns ? wait->unchanged_since_ns : since_ns;
        needed_ns = has_time_limit(wait) ? MIN_TIMED_DEADLOCK_NS : needed_ns;
        wait = lock_wait_of(wait->holder);
    } while (wait != first);
    return now - since_ns >= needed_ns ? since_ns : 0;
}

/* Follows the holders from a wait. Returns a wait of the cycle that it runs into, if that is new.
 */
static const struct lock_wait *follow(struct lock_wait *wait, unsigned mark)
{
    while (wait != NULL && wait->search_mark == 0) {
        wait->search_mark = mark;
        wait = lock_wait_of(wait->holder);
    }
    return wait != NULL && wait->search_mark == mark ? wait : NULL;
}

void deadlocks_find(struct lock_waits waits,
                    void (*report)(const struct lock_wait *wait, int64_t since_ns, int64_t now))
{
    for (int i = 0; i < waits.count; i++) {
        const struct lock_wait *first = follow(waits.items[i], (unsigned)i + 1);
        int64_t since_ns = first != NULL ? deadlocked_since(first, waits.time_ns) : 0;
        if (since_ns == 0) {
            continue;
        }
        const struct lock_wait *wait = first;
        do {
            report(wait, since_ns, waits.time_ns);
            wait = lock_wait_of(wait->holder);
        } while (wait != first);
    }
}
