/* For samplers that run as callbacks on the application's threads. */
#ifndef AGENT_SAMPLERS_OWN_STACK_H
#define AGENT_SAMPLERS_OWN_STACK_H

#include <jni.h>

#include "agent/hotspot/objects.h"
#include "agent/threads/handler/thread_slot.h"

/* Copies the name of a class, as the JVM spells it. */
void own_class_name(struct class_name *name, jclass class);

/* Fills an empty list with the calling thread's Java stack. */
void own_stack_capture(struct frame_list *list, const struct thread_slot *slot);

/*
 * For a thread that has just got a monitor: whether Java code asked for it, with `synchronized` on
 * a block or with Object.wait. True if that cannot be told.
 */
bool own_stack_asked_for_monitor(const struct thread_slot *slot);

/*
 * Publishes `count` events with the calling thread's Java stack and the class `name`. The first
 * one's time is when the work on them began. Returns false if the last found no room. With
 * layout.knows_frames it makes no JVMTI call.
 */
bool own_stack_publish(struct thread_slot *slot, struct event *events, int count,
                       const struct class_name *name);

#endif
