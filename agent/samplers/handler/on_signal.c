#include "agent/samplers/handler/on_signal.h"

#include <errno.h>

#include "agent/arch/arch.h"
#include "agent/core/handler/clock.h"
#include "agent/hotspot/handler/tier.h"
#include "agent/samplers/handler/back_off.h"
#include "agent/samplers/handler/capture.h"
#include "agent/samplers/handler/late_thread.h"
#include "agent/samplers/handler/own_cost.h"
#include "agent/samplers/handler/walk_stack.h"
#include "agent/threads/handler/thread_slot.h"

#define PERF_SIGNALS_PER_READING 16

struct delivery {
    struct thread_slot *slot;
    const siginfo_t *info;
    const void *context;
    bool may_walk;
};

uint16_t slot_of_perf_file[MAX_PERF_FILE];
int64_t cpu_interval_ns;

static struct thread_slot *slot_of_signal(const siginfo_t *info)
{
    unsigned index = MAX_THREADS;
    if (info->si_code == SI_TIMER || info->si_code == SI_QUEUE) {
        index = (unsigned)info->si_value.sival_int;
    } else if (info->si_code == POLL_IN && (unsigned)info->si_fd < MAX_PERF_FILE) {
        index = slot_of_perf_file[info->si_fd];
    }
    bool is_live = index < MAX_THREADS && atomic_load(&thread_slots[index].state) == SLOT_LIVE;
    return is_live ? &thread_slots[index] : NULL;
}

/*
 * Perf signals merge during a system call, and nothing counts them, so the thread's clock gives the
 * weight. Reading it is a system call too, which a signal that is on time can mostly do without.
 */
static int64_t perf_weight(struct thread_slot *slot, int64_t now)
{
    bool is_on_time = now - slot->last_perf_signal_ns < cpu_interval_ns + cpu_interval_ns / 2;
    slot->last_perf_signal_ns = now;
    if (is_on_time && ++slot->perf_signals % PERF_SIGNALS_PER_READING != 0) {
        return cpu_interval_ns;
    }
    /* The slot's clock, as a signal that was long blocked may name another thread's descriptor. */
    int64_t used = clock_read(clock_of_thread(slot->tid)) - atomic_load(&slot->cpu_counted_ns);
    return used > 0 ? used - used % NS_PER_MICROSECOND : 0;
}

/* The CPU time that this signal stands for. */
static int64_t take_cpu_time(struct thread_slot *slot, const siginfo_t *info, int64_t now)
{
    int64_t weight = 0;
    if (info->si_code == SI_TIMER) {
        /* The kernel checks CPU timers once a tick, and counts the expiries in between. */
        weight = cpu_interval_ns * (1 + (int64_t)info->si_overrun);
    } else if (info->si_code == POLL_IN) {
        weight = perf_weight(slot, now);
    }
    atomic_fetch_add(&slot->cpu_counted_ns, weight);
    return weight;
}

/* One walk serves all samplers, as their signals merge when they are pending together. */
static void sample(void *argument)
{
    const struct delivery *delivery = argument;
    struct thread_slot *slot = delivery->slot;
    int64_t now = clock_now();
    struct event cpu = {.kind = EVENT_CPU, .time_ns = now, .count = 1};
    struct event wall = {.kind = EVENT_WALL, .detail = ACTIVITY_RUNNING, .count = 1};
    cpu.amount = (uint64_t)take_cpu_time(slot, delivery->info, now);
    own_cost_note_signal(slot, cpu.amount);
    /* The lock watch asks seldom, and does not ask again. */
    if (back_off_covers(&slot->back_off, now) && atomic_load(&slot->holder_request_ns) == 0) {
        atomic_fetch_add(&slot->back_off.deferred_cpu_ns, (int64_t)cpu.amount);
        return;
    }
    cpu.amount += (uint64_t)atomic_exchange(&slot->back_off.deferred_cpu_ns, 0);
    wall.time_ns = atomic_exchange(&slot->wall_request_ns, 0);
    struct event holder = {.kind = EVENT_LOCK_RECORD,
                           .detail = RECORD_LOCK_HOLDER,
                           .time_ns = atomic_exchange(&slot->holder_request_ns, 0)};
    if (cpu.amount == 0 && wall.time_ns == 0 && holder.time_ns == 0) {
        return;
    }
    struct frame busy = frame_marker(MARKER_SAMPLER_BUSY);
    struct frame_list list = {&busy, 1, 1};
    bool has_list = delivery->may_walk && capture_begin(&list);
    if (has_list) {
        capture_interrupted(&list, slot, delivery->context);
        late_thread_note(slot, &list, now);
    }
    if (cpu.amount != 0 && has_list) {
        cpu.detail = (uint8_t)tier_of_sample(arch_interrupted_frame(delivery->context).pc, &list);
    }
    if (cpu.amount != 0) {
        thread_slot_publish(slot, &cpu, &list, NULL);
    }
    if (wall.time_ns != 0) {
        thread_slot_publish(slot, &wall, &list, NULL);
    }
    if (holder.time_ns != 0) {
        thread_slot_publish_record(slot, &holder, &list, NULL);
    }
    if (has_list) {
        capture_end(&list, now);
        back_off_note_walk(&slot->back_off, now, clock_now());
    }
}

void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    int saved_errno = errno;
    struct thread_slot *slot = events_are_open() ? slot_of_signal(info) : NULL;
    struct delivery delivery = {slot, info, context, .may_walk = true};
    if (slot != NULL && !walk_stack_run(sample, &delivery, has_alternate_stack(context))) {
        delivery.may_walk = false;
        sample(&delivery);
    }
    errno = saved_errno;
}
