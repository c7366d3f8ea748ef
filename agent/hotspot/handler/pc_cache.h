/*
 * Remembers what was decoded for a pc in compiled code, so that a walk through known
 * callers touches two or three cache lines a frame. Lock-free. Use inside fault_guard.
 */
#ifndef AGENT_HOTSPOT_HANDLER_PC_CACHE_H
#define AGENT_HOTSPOT_HANDLER_PC_CACHE_H

#include <stdint.h>

#include "agent/core/handler/frames.h"

/* Set in a pc to tell an interrupted instruction, in a whole frame, from a return address. */
#define PC_INTERRUPTED (UINT64_C(1) << 63)

#define PC_HINT_COUNT 8

/* The last pcs of a thread's last walk, nearest its root. Its next walk mostly has them too. */
struct pc_hints {
    uint32_t offsets[PC_HINT_COUNT]; /* in the code cache */
    uint32_t next;
};

void pc_hints_add(struct pc_hints *hints, uintptr_t pc);

/* Starts to load their entries all at once, where a walk would wait for each in turn. */
void pc_hints_prefetch(const struct pc_hints *hints);

/* Adds the frames at `pc` and returns the size of the machine frame, or 0 if it cannot. */
uintptr_t pc_cache_get(uintptr_t pc, struct frame_list *list);

void pc_cache_put(uintptr_t pc, uintptr_t blob, const struct frame *frames, int count);

#endif
