/* Gives methods the ids that the walkers name them by. */
#ifndef AGENT_SAMPLERS_METHOD_IDS_H
#define AGENT_SAMPLERS_METHOD_IDS_H

#include <jni.h>

/* For the writer thread, when a sample had a method without id. It does less the more it is called.
 */
void method_ids_make_missing(JNIEnv *env);

#endif
