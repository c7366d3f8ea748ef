#include "agent/samplers/tlab_misses.h"

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/hotspot/allocator_hook.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/own_stack.h"
#include "agent/threads/threads.h"

static atomic_bool is_on;
static bool estimates_inside;
static bool keeps_every_outside;
static double interval_bytes;

/* How many objects of `size` a sample of `bytes` stands for, or 0 if it is not kept. */
static uint64_t thin(struct thread_slot *slot, uint64_t bytes, uint64_t size)
{
    double weight = (double)bytes;
    if (weight < interval_bytes) {
        weight = chance_uniform(&slot->random) * interval_bytes < weight ? interval_bytes : 0;
    }
    return chance_round(&slot->random, weight / (double)size);
}

/*
 * The bytes that went into TLABs unseen are known exactly, but not whose they are. The first object
 * that does not fit is picked in proportion to its size, among those that could have fitted at
 * first, so it gets them. A larger object says nothing about them, and leaves them to the next.
 */
static uint64_t take_inside_bytes(struct thread_slot *slot, const struct tlab_miss *miss)
{
    struct tlab_mark *mark = &slot->tlab;
    struct tlab_usage usage = thread_tlab_usage(miss->thread);
    bool is_outside = miss->new_tlab_bytes == 0;
    if (mark->counted_bytes == 0) {
        mark->counted_bytes = usage.allocated_bytes;
    } else if (is_outside) {
        mark->counted_bytes += miss->object_bytes;
    }
    uint64_t bytes = 0;
    if (miss->object_bytes <= mark->room_bytes && usage.allocated_bytes > mark->counted_bytes) {
        bytes = usage.allocated_bytes - mark->counted_bytes;
        mark->counted_bytes = usage.allocated_bytes;
        mark->room_bytes = usage.free_bytes;
    }
    if (!is_outside) {
        bytes += miss->object_bytes;
        mark->counted_bytes += miss->object_bytes;
        mark->room_bytes = miss->new_tlab_bytes - miss->object_bytes;
    }
    return bytes;
}

static void on_miss(const struct tlab_miss *miss)
{
    struct thread_slot *slot = atomic_load(&is_on) ? threads_current(miss->env) : NULL;
    if (slot == NULL) {
        return;
    }
    uint64_t size = miss->object_bytes;
    uint64_t counts[] = {[TLAB_INSIDE] = 0, [TLAB_OUTSIDE] = 0};
    if (estimates_inside) {
        counts[TLAB_INSIDE] = thin(slot, take_inside_bytes(slot, miss), size);
    }
    if (miss->new_tlab_bytes == 0) {
        counts[TLAB_OUTSIDE] = keeps_every_outside ? 1 : thin(slot, size, size);
    }
    struct event events[2];
    int event_count = 0;
    for (int side = TLAB_INSIDE; side <= TLAB_OUTSIDE; side++) {
        if (counts[side] > 0) {
            events[event_count++] = (struct event){.kind = EVENT_ALLOC,
                                                   .detail = (uint8_t)side,
                                                   .time_ns = clock_now(),
                                                   .amount = size,
                                                   .count = counts[side]};
        }
    }
    if (event_count > 0) {
        struct class_name name;
        klass_copy_name(&name, miss->klass);
        own_stack_publish(slot, events, event_count, &name);
    }
}

const char *tlab_misses_start(const struct options *options, bool covers_inside)
{
    estimates_inside = covers_inside;
    keeps_every_outside = options->exact_tlab;
    interval_bytes = (double)options->alloc_interval_bytes;
    const char *failure = allocator_hook_install(jvm.jvmti, on_miss);
    atomic_store(&is_on, failure == NULL);
    return failure;
}

void tlab_misses_stop(void)
{
    atomic_store(&is_on, false);
}
