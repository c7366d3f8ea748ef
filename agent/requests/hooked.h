/*
 * Remembers the classes that an earlier recording left with their hooks. Changing one again would
 * discard the compiled code that depends on it. One thread at a time may call these.
 */
#ifndef AGENT_REQUESTS_HOOKED_H
#define AGENT_REQUESTS_HOOKED_H

#include <jni.h>
#include <stdbool.h>

/* False too if any agent has changed the class since, which removes the hooks. */
bool hooked_has(JNIEnv *env, jclass class);

/* Replaces all that is remembered with these classes, as they are now. */
void hooked_set(JNIEnv *env, const jclass *classes, jint count);

#endif
