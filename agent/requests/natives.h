/* The native methods of jvmprof.requests.Natives, which states their contracts. */
#ifndef AGENT_REQUESTS_NATIVES_H
#define AGENT_REQUESTS_NATIVES_H

#include <jni.h>
#include <stdbool.h>

/* Returns false with an exception pending. */
bool natives_register(JNIEnv *env, jclass natives_class);

#endif
