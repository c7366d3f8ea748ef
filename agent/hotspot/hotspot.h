/* Gets to know the HotSpot JVM that the agent runs in. */
#ifndef AGENT_HOTSPOT_HOTSPOT_H
#define AGENT_HOTSPOT_HOTSPOT_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Binds to libjvm, in any phase of its life. Returns false if the JVM is not HotSpot. */
bool hotspot_open(JavaVM *vm);

/*
 * Fills in `layout`, on the Java thread whose object is `current_thread`, and starts to guard
 * against faults. What it does not understand it switches off, with a warning.
 */
void hotspot_learn(JNIEnv *env, jobject current_thread, int jdk_version);

/* Finds another thread's JNIEnv and kernel id. Returns false if it has not started, or has ended.
 */
bool hotspot_identify_thread(JNIEnv *env, jobject thread, JNIEnv **thread_env, pid_t *tid);

/* Whether the method is still loaded. JVMTI's own check of that has crashed JVMs. */
bool hotspot_method_is_alive(jmethodID method);

#endif
