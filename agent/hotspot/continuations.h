#ifndef AGENT_HOTSPOT_CONTINUATIONS_H
#define AGENT_HOTSPOT_CONTINUATIONS_H

#include <jni.h>

/*
 * Learns where virtual threads keep their frames, once a walk has met one. Doing so earlier would
 * initialize their scheduler before the application has configured it.
 */
void continuations_learn_if_wanted(JNIEnv *env);

#endif
