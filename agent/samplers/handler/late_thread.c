#include "agent/samplers/handler/late_thread.h"

#include "agent/core/handler/clock.h"
#include "agent/hotspot/handler/layout.h"

#define LATE_AFTER_NS (5 * NS_PER_MILLISECOND)

static _Atomic int64_t waiting_since_ns;

void late_thread_set_waiting(int64_t since_ns)
{
    atomic_store(&waiting_since_ns, since_ns);
}

/* The JVM does not wait for a thread that is blocked or in native code. */
static bool is_waited_for(const struct thread_slot *slot, const struct frame_list *stack)
{
    if (!layout.knows_threads) {
        return stack->count > 0 && stack->frames[0].kind == FRAME_JAVA;
    }
    enum java_state state = java_thread_state(&slot->java);
    return state != JAVA_STATE_NATIVE && state != JAVA_STATE_BLOCKED;
}

void late_thread_note(const struct thread_slot *slot, const struct frame_list *stack, int64_t now)
{
    int64_t since_ns = atomic_load_explicit(&waiting_since_ns, memory_order_relaxed);
    if (since_ns == 0 || now - since_ns < LATE_AFTER_NS || slot->java.env == NULL ||
        !is_waited_for(slot, stack)) {
        return;
    }
    struct event event = {
        .kind = EVENT_LATE_THREAD,
        .depth = (uint16_t)stack->count,
        .thread_index = (uint16_t)(slot - thread_slots),
        .thread_serial = slot->serial,
        .time_ns = now,
    };
    events_publish(&event, stack->frames, NULL);
}
