/* Stands in for Unsafe.park, in which every java.util.concurrent lock waits. */
#ifndef AGENT_HOTSPOT_PARK_HOOK_H
#define AGENT_HOTSPOT_PARK_HOOK_H

#include <jni.h>
#include <stdbool.h>

typedef void JNICALL park_function(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time);

/* Calls the function that the hook replaced. The hook must call this. */
void park_hook_call_next(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time);

/*
 * Binds `hook` to the method, in front of whichever function is bound now, unless it is in place
 * already. It stays after the recording. Returns false if it cannot.
 */
bool park_hook_install(JNIEnv *env, park_function *hook);

/* Whether another agent has bound its own function since park_hook_install succeeded. */
bool park_hook_is_displaced(JNIEnv *env);

#endif
