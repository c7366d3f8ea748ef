/* Between trace_paths.c and each processor's trace_step.c, which knows what instructions do. */
#ifndef AGENT_ARCH_TRACE_STEP_H
#define AGENT_ARCH_TRACE_STEP_H

#include "agent/arch/trace.h"

/* Outcomes of a step, besides those of enum trace_stop. */
enum {
    STEP_ON = -1,
    STEP_DEAD_END = -2
};

/* Each processor has these three, and the functions of trace.h that name a register. */

/* Fills in the registers of a new path, which are all 0. */
void trace_load_registers(struct trace *trace, const struct machine_frame *frame,
                          const void *context);

/* Follows the instruction at the path's pc, and returns the outcome. */
int trace_step(struct trace *trace);

/* Does what the instruction that stopped with TRACE_LEAVE has yet to do. */
void trace_finish_leave(struct trace *trace);

/* These return an outcome. For the last two, the path's pc is already past the instruction. */

int trace_store(struct trace *trace, uintptr_t address, uintptr_t value);

int trace_jump(struct trace *trace, uintptr_t target);

int trace_branch(struct trace *trace, uintptr_t target);

#endif
