/* Reads the state and the stack of a virtual thread that is on no carrier, without stopping it. */
#ifndef AGENT_SAMPLERS_VIRTUAL_UNMOUNTED_H
#define AGENT_SAMPLERS_VIRTUAL_UNMOUNTED_H

#include <jvmti.h>

#include "agent/core/handler/events.h"
#include "agent/hotspot/boot_class.h"

/* Event.detail of a virtual thread's EVENT_WALL. */
enum unmounted_state {
    UNMOUNTED_NOT, /* a carrier's own samples cover it, or it has ended */
    UNMOUNTED_RUNNABLE,
    UNMOUNTED_BLOCKED,
    UNMOUNTED_WAITING,
    UNMOUNTED_PARKED,
    UNMOUNTED_SLEEPING,
    UNMOUNTED_IO,
};

/* Such an event has no thread slot. It stands for `count` threads, over the `amount` before it. */
static inline bool event_is_of_unmounted_thread(const struct event *event)
{
    return event->thread_serial == 0 && (event->kind == EVENT_WALL || event->kind == EVENT_LOCK);
}

struct unmounted_thread {
    enum unmounted_state state;
    struct frame_list stack; /* a part of the list that was given */
    jobject blocker;         /* a local reference to what it parks on, or NULL */
    uint64_t context;        /* see request_context.h */
};

extern struct boot_class virtual_thread_class;

/* Once virtual_thread_class is ready. Returns false if this JDK's is not understood. */
bool unmounted_prepare(JNIEnv *env);

/* `list` is empty. It leaves local references. */
struct unmounted_thread unmounted_read(JNIEnv *env, jthread thread, struct frame_list list);

#endif
