/*
 * Lets the wall sampler see other threads through JVMTI, in a JVM that our own walker does not
 * understand. That costs more, but like the walker it wakes no thread.
 */
#ifndef AGENT_SAMPLERS_WALL_JVMTI_H
#define AGENT_SAMPLERS_WALL_JVMTI_H

#include <jni.h>
#include <stdbool.h>

#include "agent/threads/handler/thread_slot.h"

/* Call it on a Java thread, before wall_jvmti_attach. */
void wall_jvmti_prepare(JNIEnv *env);

/* Makes the calling thread a Java thread, for the calls below. False if the JVM refuses. */
bool wall_jvmti_attach(const char *thread_name);

void wall_jvmti_detach(void);

/* Reads the thread's state, and whether it waits for a monitor. False if it has ended. */
bool wall_jvmti_read_state(const struct thread_slot *slot, enum java_state *state,
                           bool *awaits_monitor);

/* Puts the thread's Java stack into an empty list. A failure ends the list with a marker. */
void wall_jvmti_read_stack(const struct thread_slot *slot, struct frame_list *list);

#endif
