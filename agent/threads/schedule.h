/* The kernel's count of how long a thread has run, and how long it has waited for a processor. */
#ifndef AGENT_THREADS_SCHEDULE_H
#define AGENT_THREADS_SCHEDULE_H

#include "agent/threads/handler/thread_slot.h"

/* While this is on, each Java thread's slot gets the counts at its start and at its end. */
void schedule_follow_threads(bool is_on);

/* The counts now, or at the thread's end. Their time is 0 if they are not known. */
struct schedule_reading schedule_read(const struct thread_slot *slot);

#endif
