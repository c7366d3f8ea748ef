/* What the native unwinder knows of the processor. Safe in signal handlers. */
#ifndef AGENT_ARCH_NATIVE_CODE_H
#define AGENT_ARCH_NATIVE_CODE_H

#include <stdbool.h>

#include "agent/arch/machine_frame.h"

/*
 * Some linkers give PLT stubs no unwind tables. Steps to the caller if one was interrupted. Call it
 * inside fault_guard.
 */
bool arch_step_out_of_plt(struct machine_frame *frame);

/*
 * Where the kernel's code that returns from a signal handler has no true unwind tables: steps to
 * the interrupted frame if `frame` is in that code. Call it inside fault_guard.
 */
bool arch_step_out_of_signal(struct machine_frame *frame);

#endif
