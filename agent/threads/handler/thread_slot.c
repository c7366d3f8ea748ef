#include "agent/threads/handler/thread_slot.h"

#include "agent/core/handler/request_context.h"

struct thread_slot thread_slots[MAX_THREADS];

static atomic_bool has_overflowed;

bool thread_slots_take_overflow_flag(void)
{
    return atomic_exchange(&has_overflowed, false);
}

uint64_t thread_slot_sample_context(struct thread_slot *slot)
{
    uint64_t context = atomic_load_explicit(&slot->context, memory_order_relaxed);
    if (context != 0) {
        atomic_store(&slot->sampled_request, context_request(context));
    }
    return context;
}

bool thread_slot_publish(struct thread_slot *slot, struct event *event,
                         const struct frame_list *frames, const void *extra)
{
    event->context = thread_slot_sample_context(slot);
    return thread_slot_publish_other(slot, event, frames, extra);
}

bool thread_slot_publish_record(const struct thread_slot *slot, struct event *event,
                                const struct frame_list *frames, const void *extra)
{
    event->thread_index = (uint16_t)(slot - thread_slots);
    event->thread_serial = slot->serial;
    event->depth = (uint16_t)frames->count;
    return events_publish(event, frames->frames, extra);
}

bool thread_slot_publish_other(struct thread_slot *slot, struct event *event,
                               const struct frame_list *frames, const void *extra)
{
    if (thread_slot_publish_record(slot, event, frames, extra)) {
        return true;
    }
    if (event->kind == EVENT_WALL && atomic_load(&slot->wall_overflow_ns) == 0) {
        struct wall_state state = wall_state_of(event, frames->frames);
        atomic_store(&slot->wall_overflow_activity, state.activity);
        atomic_store(&slot->wall_overflow_method, state.leaf_method);
        atomic_store(&slot->wall_overflow_ns, event->time_ns);
    }
    if (event->kind != EVENT_ALLOC || event->detail != TLAB_UNCOUNTED) {
        atomic_fetch_add(&slot->overflow[event->kind].total,
                         event_total(event->amount, event->count));
        atomic_fetch_add(&slot->overflow[event->kind].count, event->count);
        atomic_fetch_add(&slot->overflowed_events, 1);
        if (!atomic_load(&has_overflowed)) {
            atomic_store(&has_overflowed, true);
        }
    }
    return false;
}

bool thread_slot_publish_marker(struct thread_slot *slot, struct event *event, enum marker marker)
{
    struct frame frame = frame_marker(marker);
    return thread_slot_publish(slot, event, &(struct frame_list){&frame, 1, 1}, NULL);
}
