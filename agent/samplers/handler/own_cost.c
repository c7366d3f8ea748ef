#include "agent/samplers/handler/own_cost.h"

#include "agent/hotspot/handler/layout.h"

/* Before the callback the JVM also clears the object, which for a larger one is no small part. */
#define MAX_QUICKLY_CLEARED_BYTES 4096

struct own_cost own_cost;

/* Its java_sp is 0 if the thread runs Java code, or if that cannot be known. */
static struct allocator_call current_call(const struct thread_slot *slot)
{
    if (!layout.knows_tlab || slot->java.address == 0) {
        return (struct allocator_call){0};
    }
    uintptr_t tlab = slot->java.address + (uintptr_t)layout.tlab.in_thread;
    return (struct allocator_call){java_thread_last_sp(&slot->java),
                                   load_word(tlab, layout.tlab.top)};
}

static bool is_same_call(struct allocator_call earlier, struct allocator_call later, uint64_t size)
{
    uintptr_t allocated = later.tlab_top - earlier.tlab_top;
    return later.java_sp != 0 && later.java_sp == earlier.java_sp && later.tlab_top != 0 &&
           (allocated == 0 || allocated == size);
}

void own_cost_note_signal(struct thread_slot *slot, uint64_t cpu_ns)
{
    core_sum_add(&own_cost.signals, 1);
    struct cost_mark *mark = &slot->cost;
    if (cpu_ns == 0 || mark->is_timed) {
        return;
    }
    struct allocator_call call = current_call(slot);
    if (is_same_call(mark->picked, call, 0)) {
        core_sum_add(&own_cost.allocation_sampler_ns, cpu_ns);
        *mark = (struct cost_mark){0};
    } else {
        *mark = (struct cost_mark){.sampled = call, .sample_ns = cpu_ns};
    }
}

void own_cost_note_pick(struct thread_slot *slot, uint64_t size)
{
    struct allocator_call call = current_call(slot);
    struct cost_mark *mark = &slot->cost;
    if (size <= MAX_QUICKLY_CLEARED_BYTES && is_same_call(mark->sampled, call, size)) {
        core_sum_add(&own_cost.allocation_sampler_ns, mark->sample_ns);
    }
    *mark = (struct cost_mark){.picked = call};
}
