/*
 * Stacks for the signal handler to work on. The stack that a signal arrives on may be nearly full,
 * or be a small alternate signal stack, and a walk needs tens of kilobytes.
 */
#ifndef AGENT_SAMPLERS_HANDLER_WALK_STACK_H
#define AGENT_SAMPLERS_HANDLER_WALK_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/core/handler/per_core.h"

#define WALK_STACK_BYTES ((size_t)256 << 10)

/* `memory` holds CORE_PLACES stacks, and must stay mapped for good. */
void walk_stacks_configure(uint8_t *memory);

/*
 * Runs work(argument) on a free stack, or returns false if there is none. Every signal but the
 * faults must be blocked.
 */
bool walk_stack_run(void (*work)(void *), void *argument, bool has_alternate);

/* Whether the thread that a signal interrupted at `context` has an alternate signal stack. */
bool has_alternate_stack(const void *context);

#endif
