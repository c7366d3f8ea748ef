/*
 * The waits for locks that are under way. A thread notes when it starts and ends one, and the
 * writer's thread looks at what it waits for and who holds that.
 */
#ifndef AGENT_SAMPLERS_LOCK_WATCH_WAITS_H
#define AGENT_SAMPLERS_LOCK_WATCH_WAITS_H

#include "agent/hotspot/objects.h"
#include "agent/threads/handler/thread_slot.h"

/* A wait as the last look found it. */
struct lock_wait {
    struct thread_slot *slot;
    uint64_t serial;        /* of the thread */
    int64_t start_ns;       /* 0 on the carrier of a virtual thread, whose waits are not noted */
    uintptr_t monitor;      /* 0 for a lock of java.util.concurrent */
    const char *lock_class; /* of such a lock */
    struct thread_slot *holder; /* NULL if there is none, or it is not known */
    int64_t unchanged_since_ns; /* the first look that found this wait with this holder */
    unsigned look;              /* the number of the last look that found it */
    unsigned search_mark;       /* for deadlocks.c */
};

/* The waits that one look found. They are valid until the next. */
struct lock_waits {
    struct lock_wait **items;
    int count;
    int64_t time_ns;
};

/* For the waiting thread. `slot` may be NULL, and `monitor_name` is NULL for a park. */
void lock_wait_begin(struct thread_slot *slot, int64_t now, const struct class_name *monitor_name);

/* For the waiting thread. Returns the time up to which lock_wait_take has taken the wait, or 0. */
int64_t lock_wait_end(struct thread_slot *slot);

/* The rest is for the writer's thread. */

/* Returns false if this JVM's threads are not understood. Waits under way count from `now`. */
bool lock_waits_prepare(JNIEnv *env, int64_t now);

struct lock_waits lock_waits_look(JNIEnv *env);

/* The wait in which the last look found the thread, or NULL. `slot` may be NULL. */
struct lock_wait *lock_wait_of(const struct thread_slot *slot);

/* Whether the thread is still in this wait. */
bool lock_wait_goes_on(const struct lock_wait *wait);

void lock_wait_name(const struct lock_wait *wait, struct class_name *name);

/* The time from which nobody has counted the wait, or 0 if it is not ours to count. */
int64_t lock_wait_uncounted_since(const struct lock_wait *wait);

/* Takes the time from `since_ns` to `now` away from the thread, unless the wait has ended. */
bool lock_wait_take(const struct lock_wait *wait, int64_t since_ns, int64_t now);

#endif
