/*
 * Reads a compiled method's debug information. HotSpot's PcDesc describes one pc with a chain of
 * scopes: the inlined methods that are active there. Use inside fault_guard.
 */
#ifndef AGENT_HOTSPOT_HANDLER_COMPILED_H
#define AGENT_HOTSPOT_HANDLER_COMPILED_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/core/handler/frames.h"

uintptr_t compiled_method(uintptr_t blob);

bool compiled_is_from_c1(uintptr_t blob);

/* Whether `pc` has a PcDesc. The return address of every call that may stop the thread has. */
bool compiled_has_pc_desc(uintptr_t blob, uintptr_t pc);

/*
 * The place that describes the call which returns to `pc`, or 0. That is `pc` if it has a PcDesc.
 * C1 puts slow paths out of line, such as leaving a contended monitor, and some have none; they
 * jump back to the end of the code that they stand in for.
 */
uintptr_t compiled_place_of_call(uintptr_t blob, uintptr_t pc);

/* Whether `pc` lies after the method's own code, among its call stubs and handlers. */
bool compiled_is_in_stubs(uintptr_t blob, uintptr_t pc);

/* Whether `pc` is what the JVM puts in place of a return address to deoptimize a frame. */
bool compiled_is_deopt_handler(uintptr_t blob, uintptr_t pc);

/* The return address that was replaced in the frame at `sp`. */
uintptr_t compiled_original_pc(uintptr_t blob, uintptr_t sp);

/* Adds the frames of the first PcDesc at or after `pc`. Returns false if the list is full. */
bool compiled_add_frames(struct frame_list *list, uintptr_t blob, uintptr_t pc);

#endif
