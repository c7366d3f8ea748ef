/*
 * The agent's cost on the application's threads that no timer of its own can span: the kernel's
 * delivery of signals, the JVM's work around each allocation callback, and the many callbacks that
 * are dropped at once.
 *
 * The last two are found by the CPU samples that fall into them, as their price depends on the
 * caches and differs severalfold between programs. A sample belongs to a callback if the thread had
 * left Java code at the same frame, and allocated nothing but the picked object in between.
 */
#ifndef AGENT_SAMPLERS_HANDLER_OWN_COST_H
#define AGENT_SAMPLERS_HANDLER_OWN_COST_H

#include <stdint.h>

#include "agent/core/handler/per_core.h"
#include "agent/threads/handler/thread_slot.h"

/* Running totals for the life of the process. */
struct own_cost {
    struct core_sum signals;
    struct core_sum allocation_sampler_ns;
};

extern struct own_cost own_cost;

/* For each signal, on the thread that it interrupted. `cpu_ns` is its weight as a CPU sample. */
void own_cost_note_signal(struct thread_slot *slot, uint64_t cpu_ns);

/* For each object that the JVM's allocation sampler picks, on the thread that allocated it. */
void own_cost_note_pick(struct thread_slot *slot, uint64_t size);

#endif
