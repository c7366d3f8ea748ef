/*
 * Gives each thread of the process a slot and a CPU timer. JVMTI announces Java threads; the GC's,
 * the compilers' and native threads are found in /proc.
 */
#ifndef AGENT_SAMPLERS_THREADS_H
#define AGENT_SAMPLERS_THREADS_H

#include <jni.h>

#include "agent/handler/thread_slot.h"

/* The slot of the calling Java thread, or NULL. Makes no JNI call. */
struct thread_slot *threads_current(JNIEnv *env);

/* Slots from this index on have never been used. */
int threads_slot_limit(void);

int threads_java_count(void);

/* Declares the calling thread, which is about to attach to the JVM, to be the agent's own. */
void threads_declare_agent(void);

/* Finds threads that JVMTI does not announce. Unless `is_thorough`, only if their number is off. */
void threads_scan(bool is_thorough);

/* Frees the slot of a thread that has ended. */
void threads_release(JNIEnv *env, struct thread_slot *slot);

/* Frees every slot, once the samplers have stopped. */
void threads_release_all(JNIEnv *env);

#endif
