/* What the native unwinder knows of the processor. Safe in signal handlers. */
#ifndef AGENT_ARCH_NATIVE_CODE_H
#define AGENT_ARCH_NATIVE_CODE_H

#include <stdbool.h>

#include "agent/arch/machine_frame.h"

/* The frame pointer's number in DWARF and libunwind. */
int arch_dwarf_frame_pointer(void);

/*
 * For interrupted code without unwind tables: steps to the caller if it is a PLT stub, or runs to a
 * return without a call, as HotSpot's assembly routines do. Call it inside fault_guard.
 */
bool arch_step_out_of_leaf(struct machine_frame *frame);

#endif
