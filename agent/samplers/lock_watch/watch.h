/*
 * Looks at the waits for locks while they last. It samples who holds each lock and where that
 * thread is, reports deadlocks, and counts long waits piece by piece, as they may never end.
 */
#ifndef AGENT_SAMPLERS_LOCK_WATCH_WATCH_H
#define AGENT_SAMPLERS_LOCK_WATCH_WATCH_H

#include <jni.h>
#include <stdint.h>

void lock_watch_start(JNIEnv *env, int64_t now);

/* These run on the writer's thread. The last look counts all that is left of each wait. */
void lock_watch_tick(JNIEnv *env);
void lock_watch_stop(JNIEnv *env);

#endif
