/* The one signal that makes a thread sample itself. */
#ifndef AGENT_SAMPLERS_SIGNALS_H
#define AGENT_SAMPLERS_SIGNALS_H

#include <stdbool.h>

#include "agent/threads/handler/thread_slot.h"

/* Its number, or 0 if there is none to use. */
int signal_number(void);

/* Whether our handler is still in place. If not, it says so and gives the signal up. */
bool signal_is_still_ours(void);

/* Whether the thread blocks it now. This reads a file in /proc, and is false if that fails. */
bool signal_is_blocked_by(pid_t tid);

/* Maps the stacks of walk_stack.h, once and for good. Returns false if there is no memory. */
bool signal_map_walk_stacks(void);

/* Makes the thread take a sample of wall time. */
void signal_send(const struct thread_slot *slot);

#endif
