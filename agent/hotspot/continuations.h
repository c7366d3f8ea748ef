#ifndef AGENT_HOTSPOT_CONTINUATIONS_H
#define AGENT_HOTSPOT_CONTINUATIONS_H

#include <jvmti.h>

/*
 * Learns where virtual threads keep their frames. Show it every prepared class: finding the three
 * that it needs through JNI would start their scheduler before the application has configured it.
 */
void continuations_note_class(jvmtiEnv *jvmti, jclass class);

#endif
