#include "agent/core/handler/events.h"

#include <stdatomic.h>
#include <string.h>

/* One word tells whether events are taken, into which buffer, and how much of it is claimed. */
#define STATE_OPEN (UINT64_C(1) << 63)
#define STATE_SECOND (UINT64_C(1) << 62)
#define STATE_CLAIMED (STATE_SECOND - 1)
#define PAUSE_SHARE 16

static _Atomic uint64_t state;
static _Atomic uint64_t copied[2];
static uint8_t *buffers[2];
static size_t buffer_capacity;

/* The state that the writer swapped out, until that buffer is complete. */
static uint64_t collecting;
static bool is_collecting;

static size_t event_size(const struct event *event)
{
    size_t alignment = _Alignof(struct event);
    size_t extra = (event->extra_size + alignment - 1) / alignment * alignment;
    return sizeof *event + event->depth * sizeof(struct frame) + extra;
}

void events_open(uint8_t *first, uint8_t *second, size_t capacity)
{
    buffers[0] = first;
    buffers[1] = second;
    buffer_capacity = capacity;
    atomic_fetch_or(&state, STATE_OPEN);
}

void events_close(void)
{
    atomic_fetch_and(&state, ~STATE_OPEN);
}

bool events_are_open(void)
{
    return (atomic_load_explicit(&state, memory_order_acquire) & STATE_OPEN) != 0;
}

static size_t room_for_samples(void)
{
    return buffer_capacity - buffer_capacity / PAUSE_SHARE;
}

int events_pressure(void)
{
    size_t claimed = atomic_load_explicit(&state, memory_order_relaxed) & STATE_CLAIMED;
    size_t room = room_for_samples();
    int halvings = 0;
    for (size_t part = room / 2; part > 0 && claimed + part > room; part /= 2) {
        halvings++;
    }
    return halvings;
}

bool events_publish(const struct event *event, const struct frame *frames, const void *extra)
{
    size_t size = event_size(event);
    uint64_t seen = atomic_load_explicit(&state, memory_order_acquire);
    size_t limit = event->kind == EVENT_GC_PAUSE ? buffer_capacity : room_for_samples();
    do {
        if ((seen & STATE_OPEN) == 0 || (seen & STATE_CLAIMED) + size > limit) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&state, &seen, seen + size));

    int side = (seen & STATE_SECOND) != 0;
    struct event *copy = (struct event *)(buffers[side] + (seen & STATE_CLAIMED));
    *copy = *event;
    if (event->depth > 0) {
        memcpy((void *)event_frames(copy), frames, event->depth * sizeof *frames);
    }
    if (event->extra_size > 0) {
        memcpy((void *)event_extra(copy), extra, event->extra_size);
    }
    atomic_fetch_add(&copied[side], size);
    return true;
}

bool events_collect(struct event_run *run)
{
    if (!is_collecting) {
        collecting = atomic_load(&state);
        while (!atomic_compare_exchange_weak(&state, &collecting,
                                             (collecting & ~STATE_CLAIMED) ^ STATE_SECOND)) {
        }
    }
    int side = (collecting & STATE_SECOND) != 0;
    size_t size = collecting & STATE_CLAIMED;
    is_collecting = atomic_load(&copied[side]) != size;
    if (is_collecting) {
        return false;
    }
    atomic_store(&copied[side], 0);
    *run = (struct event_run){buffers[side], buffers[side] + size};
    return true;
}

bool events_are_collecting(void)
{
    return is_collecting;
}

const struct event *event_run_next(struct event_run *run)
{
    if (run->next == run->end) {
        return NULL;
    }
    const struct event *event = (const struct event *)run->next;
    run->next += event_size(event);
    return event;
}
