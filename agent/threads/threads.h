/* Gives each thread of the process a slot, and tells listeners when threads start and end. */
#ifndef AGENT_THREADS_THREADS_H
#define AGENT_THREADS_THREADS_H

#include <jni.h>

#include "agent/threads/handler/slot_set.h"

/* Its functions may run on any thread. They hold the registry's lock, so they may not use JNI. */
struct thread_listener {
    /* The recording covers the thread from the reading `cpu_ns` of its CPU clock. */
    void (*on_start)(struct thread_slot *slot, int64_t cpu_ns);
    /* `cpu_ns` is the last reading of that clock, or -1 if the thread is already gone. */
    void (*on_end)(struct thread_slot *slot, int64_t cpu_ns);
    struct thread_listener *next; /* for the registry */
};

/* Before any other call. */
void threads_prepare(void);

/* Adds a listener for good, unless it has been added before. */
void threads_listen(struct thread_listener *listener);

/* No thread gets a slot unless this is on. */
void threads_set_accepting(bool value);

/* A thread that `is_new` has all its CPU time counted, and another only that from now on. */
void threads_add_java(JNIEnv *env, jobject thread, pid_t tid, struct java_thread java, bool is_new);

void threads_end_current(JNIEnv *env);

/* A scan notes every thread that exists. Its end ends those that were not noted, and are gone. */
void threads_begin_scan(void);
void threads_note_task(pid_t tid, bool is_new);
void threads_end_scan(void);

/* How many of the kernel's threads are known. Some of them may be gone. */
int threads_listed_count(void);

/* The same without those that are gone. It ends any such native thread. */
int threads_count_existing(void);

/* How many slots have ever been given out. */
uint64_t threads_added_count(void);

/* The threads that have ended, until their slots are freed. */
const struct slot_set *threads_ended(void);

/* Calls `visit` for each thread that has not ended, under the same rules as a listener. */
void threads_for_each_live(void (*visit)(struct thread_slot *slot));

/* The same for those that are not Java threads. */
void threads_for_each_native(void (*visit)(struct thread_slot *slot));

/* A new local reference to the slot's Thread, or NULL. Only for the agent's own threads. */
jobject threads_object_of(JNIEnv *env, const struct thread_slot *slot);

/* The slot of the calling Java thread, or NULL. Makes no JNI call. */
struct thread_slot *threads_current(JNIEnv *env);

/* The slot of a live thread, or NULL. It may miss one while another thread starts or ends. */
struct thread_slot *threads_find_without_lock(pid_t tid);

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
