/* Gives each thread of the process a slot and a CPU timer. */
#ifndef AGENT_THREADS_THREADS_H
#define AGENT_THREADS_THREADS_H

#include <jni.h>

#include "agent/threads/handler/thread_slot.h"

/* Before any other call. */
void threads_prepare(void);

/* No thread gets a slot unless this is on. */
void threads_set_accepting(bool value);

/* A thread that `is_new` has all its CPU time counted, and another only that from now on. */
void threads_add_java(JNIEnv *env, jobject thread, pid_t tid, struct java_thread java, bool is_new);

void threads_end_current(JNIEnv *env);

/* A scan notes every thread that exists. Its end ends those that were not noted, and are gone. */
void threads_begin_scan(void);
void threads_note_task(pid_t tid, bool is_new);
void threads_end_scan(void);

/* How many of the kernel's threads are known. */
int threads_listed_count(void);

void threads_stop_timers(void);

/* The slot of the calling Java thread, or NULL. Makes no JNI call. */
struct thread_slot *threads_current(JNIEnv *env);

/* Slots from this index on have never been used. */
int threads_slot_limit(void);

int threads_java_count(void);

/* Declares the calling thread, which is about to attach to the JVM, to be the agent's own. */
void threads_declare_agent(void);

/* Frees the slot of a thread that has ended. */
void threads_release(JNIEnv *env, struct thread_slot *slot);

/* Frees every slot, once the samplers have stopped. */
void threads_release_all(JNIEnv *env);

#endif
