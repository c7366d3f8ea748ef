#include "agent/samplers/tlab_misses.h"

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/hotspot/allocator_hook.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/own_stack.h"
#include "agent/samplers/sample_points.h"
#include "agent/samplers/strata.h"
#include "agent/threads/threads.h"

static atomic_bool is_on;
static bool estimates_inside;
static bool keeps_every_outside;
static uint64_t interval_bytes;

/* How many objects of `size` a sample of `bytes` stands for, or 0 if it is not kept. */
static uint64_t thin(struct thread_slot *slot, uint64_t bytes, uint64_t size)
{
    double weight = (double)bytes;
    double interval = (double)interval_bytes;
    if (weight < interval) {
        weight = chance_uniform(&slot->random) * interval < weight ? interval : 0;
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
    if (mark->counted_bytes == 0) {
        mark->counted_bytes = usage.allocated_bytes;
    } else if (miss->is_outside) {
        mark->counted_bytes += miss->object_bytes;
    }
    uint64_t bytes = 0;
    if (miss->object_bytes <= mark->room_bytes && usage.allocated_bytes > mark->counted_bytes) {
        bytes = usage.allocated_bytes - mark->counted_bytes;
        mark->counted_bytes = usage.allocated_bytes;
        mark->room_bytes = usage.free_bytes;
    }
    if (!miss->is_outside) {
        bytes += miss->object_bytes;
        mark->counted_bytes += miss->object_bytes;
        mark->room_bytes = miss->new_tlab_bytes - miss->object_bytes;
    }
    return bytes;
}

static void count_by_tlabs(struct thread_slot *slot, const struct tlab_miss *miss, uint64_t *counts)
{
    uint64_t size = miss->object_bytes;
    if (estimates_inside) {
        counts[TLAB_INSIDE] = thin(slot, take_inside_bytes(slot, miss), size);
    }
    if (miss->is_outside) {
        counts[TLAB_OUTSIDE] = thin(slot, size, size);
    }
}

/*
 * Returns the bytes to the next point. Where eden is one space, the interpreter takes an object
 * that does not fit straight from there, unless it is an array. Points that it has passed in this
 * way go to the next object, which keeps the thread's total.
 */
static size_t count_by_points(struct thread_slot *slot, const struct tlab_miss *miss,
                              uint64_t *counts)
{
    struct strata *points = &slot->points;
    uint64_t size = miss->object_bytes;
    uint64_t end = thread_tlab_usage(miss->thread).allocated_bytes;
    bool is_first = points->position == 0;
    uint64_t missed = strata_advance(points, &slot->random, interval_bytes, end - size);
    if (missed > 0 && !is_first) {
        counts[TLAB_INSIDE] = thin(slot, missed * interval_bytes, size);
    }
    if (strata_advance(points, &slot->random, interval_bytes, end) > 0) {
        counts[miss->is_outside ? TLAB_OUTSIDE : TLAB_INSIDE] +=
            chance_round(&slot->random, 1 / strata_chance(points, interval_bytes, size));
    }
    return points->next_point - end;
}

static void publish(struct thread_slot *slot, const struct tlab_miss *miss, const uint64_t *counts)
{
    struct event events[2];
    int event_count = 0;
    for (int side = TLAB_INSIDE; side <= TLAB_OUTSIDE; side++) {
        if (counts[side] > 0) {
            events[event_count++] = (struct event){.kind = EVENT_ALLOC,
                                                   .detail = (uint8_t)side,
                                                   .time_ns = clock_now(),
                                                   .amount = miss->object_bytes,
                                                   .count = counts[side]};
        }
    }
    if (event_count > 0) {
        struct class_name name;
        klass_copy_name(&name, miss->klass);
        own_stack_publish(slot, events, event_count, &name);
    }
}

static size_t on_miss(const struct tlab_miss *miss)
{
    if (!atomic_load(&is_on)) {
        return TLAB_NO_CUT;
    }
    bool has_points = allocator_hook_can_cut_tlabs();
    struct thread_slot *slot = threads_current(miss->env);
    if (slot == NULL) {
        return has_points ? sample_points_retry_distance(miss->env, interval_bytes) : TLAB_NO_CUT;
    }
    size_t bytes_to_cut = TLAB_NO_CUT;
    uint64_t counts[] = {[TLAB_INSIDE] = 0, [TLAB_OUTSIDE] = 0};
    if (has_points) {
        bytes_to_cut = count_by_points(slot, miss, counts);
    } else {
        count_by_tlabs(slot, miss, counts);
    }
    if (miss->is_outside && keeps_every_outside) {
        counts[TLAB_OUTSIDE] = 1;
    }
    publish(slot, miss, counts);
    return bytes_to_cut;
}

const char *tlab_misses_start(const struct options *options, bool covers_inside)
{
    estimates_inside = covers_inside;
    keeps_every_outside = options->exact_tlab;
    interval_bytes = (uint64_t)options->alloc_interval_bytes;
    const char *failure = allocator_hook_install(jvm.jvmti, on_miss);
    atomic_store(&is_on, failure == NULL);
    return failure;
}

void tlab_misses_stop(void)
{
    atomic_store(&is_on, false);
}
