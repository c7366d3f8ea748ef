/* Captures a stack through JVMTI, for a JVM that our own walker does not understand. */
#ifndef AGENT_SAMPLERS_JVMTI_STACK_H
#define AGENT_SAMPLERS_JVMTI_STACK_H

#include <jvmti.h>

#include "agent/core/handler/frames.h"

/* Fills an empty list. `thread` is NULL for the calling one. A failure leaves a marker. */
void jvmti_stack_capture(struct frame_list *list, jthread thread);

#endif
