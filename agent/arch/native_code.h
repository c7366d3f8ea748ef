/* What the native unwinder knows of the processor. Safe in signal handlers. */
#ifndef AGENT_ARCH_NATIVE_CODE_H
#define AGENT_ARCH_NATIVE_CODE_H

#include <stdbool.h>

#include "agent/arch/machine_frame.h"

/* The frame pointer's number in DWARF and libunwind. */
int arch_dwarf_frame_pointer(void);

/*
 * Some linkers give PLT stubs no unwind tables. Steps to the caller if one was interrupted. Call it
 * inside fault_guard.
 */
bool arch_step_out_of_plt(struct machine_frame *frame);

#endif
