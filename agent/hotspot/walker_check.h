/* Tries the agent's own walker on a JVM that it was not tested on. */
#ifndef AGENT_HOTSPOT_WALKER_CHECK_H
#define AGENT_HOTSPOT_WALKER_CHECK_H

#include <jni.h>

/*
 * Runs a few Java methods on the calling thread until the JVM has compiled them, and holds the
 * walker's stack against JVMTI's in every round. Returns NULL if they always agreed, and otherwise
 * the reason not to trust the walker. Call it once, when `layout` is complete.
 */
const char *walker_check(JNIEnv *env);

#endif
