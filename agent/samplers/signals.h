/* The one signal that makes a thread sample itself. */
#ifndef AGENT_SAMPLERS_SIGNALS_H
#define AGENT_SAMPLERS_SIGNALS_H

#include <stdbool.h>

#include "agent/threads/handler/thread_slot.h"

/* Its number, or 0 if there is none to use. */
int signal_number(void);

/* Whether our handler is still in place. If not, it says so and gives the signal up. */
bool signal_is_still_ours(void);

void signal_send(const struct thread_slot *slot);

#endif
