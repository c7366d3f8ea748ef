/* The JVM's own walker for signal handlers. Use inside fault_guard. */
#ifndef AGENT_HOTSPOT_HANDLER_ASGCT_H
#define AGENT_HOTSPOT_HANDLER_ASGCT_H

#include <jni.h>

#include "agent/core/handler/frames.h"

/* Takes the address of AsyncGetCallTrace. */
void asgct_bind(void *function);

/* Adds the current thread's Java frames. Returns MARKER_NONE, or why it added none or not all. */
enum marker asgct_add_frames(struct frame_list *list, JNIEnv *env, const void *context);

#endif
