/* Captures a thread's stack, choosing between the walkers. A failure ends it with a marker. */
#ifndef AGENT_SAMPLERS_HANDLER_CAPTURE_H
#define AGENT_SAMPLERS_HANDLER_CAPTURE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "agent/core/handler/frames.h"
#include "agent/core/handler/per_core.h"
#include "agent/options/options.h"
#include "agent/threads/handler/thread_slot.h"

#define CAPTURE_MAX_DEPTH 16384
#define CAPTURE_STORAGE_BYTES (sizeof(struct frame) * CORE_PLACES * (CAPTURE_MAX_DEPTH + 1))

struct capture_counters {
    struct core_sum spent_ns;
    _Atomic uint64_t walkers_agreed;
    _Atomic uint64_t walkers_differed;
};

extern struct capture_counters capture_counters;

/* `storage` has CAPTURE_STORAGE_BYTES, and must stay mapped for good. */
void capture_configure(struct frame *storage, const struct options *options, bool has_unwinder);

/* Borrows an empty list, as a thread's own stack may be too small for one. False if all are out. */
bool capture_begin(struct frame_list *list);

/* Returns the list, and counts the time since `start_ns`, unless it is 0, as the agent's cost. */
void capture_end(struct frame_list *list, int64_t start_ns);

/* The stack of the current thread, which a signal interrupted at `context`. */
void capture_interrupted(struct frame_list *list, struct thread_slot *slot, const void *context);

/* The Java stack of a thread that is outside Java code. Needs layout.knows_frames. */
void capture_outside_java(struct frame_list *list, const struct java_thread *thread);

/* The same for the calling thread, outside a signal handler. It updates the slot's `hints`. */
void capture_own(struct frame_list *list, struct thread_slot *slot);

#endif
