/* Gives methods the ids that the walkers name them by. */
#ifndef AGENT_SAMPLERS_METHOD_IDS_H
#define AGENT_SAMPLERS_METHOD_IDS_H

#include <jni.h>

/*
 * For the writer thread, when a sample had a method without id: gives ids to the classes that such
 * samples were in. It returns at once if it has searched recently.
 */
void method_ids_make_missing(JNIEnv *env);

#endif
