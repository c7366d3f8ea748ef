/* Finds who holds a safepoint up: a thread that a sample meets in Java or JVM code, well after the
 * JVM asked all threads to stop. */
#ifndef AGENT_SAMPLERS_HANDLER_LATE_THREAD_H
#define AGENT_SAMPLERS_HANDLER_LATE_THREAD_H

#include "agent/threads/handler/thread_slot.h"

/* The JVM waits for threads to stop since this time; or, with 0, no longer. */
void late_thread_set_waiting(int64_t since_ns);

/* Publishes an EVENT_LATE_THREAD if the current thread, which has this stack, is late. */
void late_thread_note(const struct thread_slot *slot, const struct frame_list *stack, int64_t now);

#endif
