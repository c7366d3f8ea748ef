#include "agent/requests/meter.h"

#include "agent/core/handler/clock.h"
#include "agent/core/handler/request_context.h"
#include "agent/hotspot/allocated_bytes.h"
#include "agent/hotspot/handler/layout.h"

/*
 * The CPU clock is a system call, and costs more than all the rest of a request. A stretch this
 * short has hardly room for the thread to sleep and wake, so it is taken to be all CPU time.
 */
#define MAX_ASSUMED_BUSY_NS (10 * NS_PER_MICROSECOND)
/* A run of such stretches is still checked against the clock this often. */
#define MAX_UNREAD_NS NS_PER_MILLISECOND

/* Brings meter->cpu_ns up to `now`, and meter->time_ns to the moment after any system call. */
static void advance_cpu(struct request_meter *meter, int64_t now)
{
    int64_t elapsed = now - meter->time_ns;
    if (elapsed < MAX_ASSUMED_BUSY_NS && now - meter->clock_read_ns < MAX_UNREAD_NS) {
        meter->cpu_ns += elapsed;
        meter->time_ns = now;
    } else {
        meter->cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
        meter->time_ns = meter->clock_read_ns = clock_now();
    }
}

bool meter_knows_bytes(void)
{
    return layout.knows_tlab;
}

static uint64_t read_bytes(struct thread_slot *slot)
{
    return meter_knows_bytes() ? allocated_bytes_read(&slot->java, &slot->meter.bytes_memo) : 0;
}

int64_t meter_start(struct thread_slot *slot, uint64_t context)
{
    struct request_meter *meter = &slot->meter;
    meter->start_bytes = read_bytes(slot);
    advance_cpu(meter, clock_now());
    meter->start_ns = meter->time_ns;
    meter->start_cpu_ns = meter->cpu_ns;
    atomic_store_explicit(&slot->context, context, memory_order_relaxed);
    return meter->start_ns;
}

struct meter_usage meter_stop(struct thread_slot *slot)
{
    struct request_meter *meter = &slot->meter;
    uint64_t request = context_request(atomic_load_explicit(&slot->context, memory_order_relaxed));
    atomic_store_explicit(&slot->context, 0, memory_order_relaxed);
    struct meter_usage usage = {.end_ns = clock_now()};
    if (meter->start_ns == 0) {
        return usage;
    }
    advance_cpu(meter, usage.end_ns);
    int64_t cpu_ns = meter->cpu_ns > meter->start_cpu_ns ? meter->cpu_ns - meter->start_cpu_ns : 0;
    usage.length_ns = usage.end_ns - meter->start_ns;
    usage.cpu_ns = cpu_ns < usage.length_ns ? cpu_ns : usage.length_ns;
    usage.allocated_bytes = (int64_t)(read_bytes(slot) - meter->start_bytes);
    usage.was_sampled = atomic_load(&slot->sampled_request) == request;
    meter->start_ns = 0;
    return usage;
}
