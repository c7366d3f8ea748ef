/* Unwinds native code, one frame at a time. Call these inside fault_guard. */
#ifndef AGENT_NATIVE_HANDLER_UNWIND_H
#define AGENT_NATIVE_HANDLER_UNWIND_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/arch/machine_frame.h"

enum unwind_result {
    UNWIND_CALLER,             /* the frame is now its caller's */
    UNWIND_INTERRUPTED_CALLER, /* the same, past a signal frame: its pc is no return address */
    UNWIND_ROOT,               /* the thread's first frame: there is no caller */
    UNWIND_FAILED,             /* no rule is known, and the frame is unchanged */
};

/* The id of the loaded library or program that holds `pc`, or 0. Ids are not reused. */
uint32_t unwind_module_at(uintptr_t pc);

/*
 * Steps out of `frame`, whose pc lies in `module`. `interrupted` tells that the pc is the next
 * instruction to run, not a return address. A step raises sp or uses up the link register.
 */
enum unwind_result unwind_step(struct machine_frame *frame, uint32_t module, bool interrupted);

#endif
