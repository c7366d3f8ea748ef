/* Reads HotSpot's object for a Java thread. For another thread's, use fault_guard. */
#ifndef AGENT_HOTSPOT_HANDLER_JAVA_THREAD_H
#define AGENT_HOTSPOT_HANDLER_JAVA_THREAD_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/arch/machine_frame.h"

/* All but `env` are 0 if this JVM's threads are not understood. */
struct java_thread {
    JNIEnv *env;
    uintptr_t address;
    uintptr_t stack_start;
    uintptr_t stack_end;
};

enum java_state {
    JAVA_STATE_OTHER, /* in the JVM, or between two states */
    JAVA_STATE_JAVA,
    JAVA_STATE_NATIVE,
    JAVA_STATE_BLOCKED,
};

struct java_thread java_thread_of(JNIEnv *env);

/* Starts to fetch what the next two functions read. It never faults. */
void java_thread_prefetch(const struct java_thread *thread);

enum java_state java_thread_state(const struct java_thread *thread);

/* The sp of the last Java frame, or 0 while the thread runs Java code or has no such frame. */
uintptr_t java_thread_last_sp(const struct java_thread *thread);

bool java_thread_awaits_monitor(const struct java_thread *thread);

/* Whether its frames are being rewritten, so that they cannot be trusted. */
bool java_thread_is_deoptimizing(const struct java_thread *thread);

/* Whether it carries a virtual thread. */
bool java_thread_is_carrier(const struct java_thread *thread);

/* The frame that a JavaFrameAnchor holds; its sp is 0 if it holds none. */
struct machine_frame java_anchor_frame(uintptr_t anchor);

#endif
