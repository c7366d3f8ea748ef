/* What the agent knows of the processor. Safe in signal handlers. One folder for each. */
#ifndef AGENT_ARCH_ARCH_H
#define AGENT_ARCH_ARCH_H

#include <stdint.h>

#include "agent/arch/machine_frame.h"

/* The frame that a signal interrupted. `context` is the handler's ucontext_t. */
struct machine_frame arch_interrupted_frame(const void *context);

/* Fills a ucontext_t as if a signal had interrupted `frame`. */
void arch_set_interrupted_frame(void *context, struct machine_frame frame);

/* Makes the thread call function(argument), which must not return, when the handler returns. */
void arch_redirect(void *context, void (*function)(void *), void *argument);

/* Calls function(argument) on the stack that ends at `top`, which is aligned to 16 bytes. */
void arch_call_on_stack(void *top, void (*function)(void *), void *argument);

#endif
