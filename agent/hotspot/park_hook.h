/* Stands in for Unsafe.park, in which every java.util.concurrent lock waits. */
#ifndef AGENT_HOTSPOT_PARK_HOOK_H
#define AGENT_HOTSPOT_PARK_HOOK_H

#include <jni.h>
#include <stdbool.h>

typedef void JNICALL park_function(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time);

/* The function that the hook replaced, which it must call. */
extern park_function *park_original;

/* Binds `hook` to the method, once and for good. Returns false if it cannot. */
bool park_hook_install(JNIEnv *env, park_function *hook);

#endif
