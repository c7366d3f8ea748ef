/* A source of events. Each is a file in this folder and a row of the table in samplers.c. */
#ifndef AGENT_SAMPLERS_SAMPLER_H
#define AGENT_SAMPLERS_SAMPLER_H

#include <jvmti.h>

#include "agent/options/options.h"

/* Any member may be NULL. */
struct sampler {
    /* Fills in the JVMTI callbacks that it may enable later. */
    void (*add_callbacks)(jvmtiEventCallbacks *callbacks);
    /* Runs before `start`, and at launch before the JVM has any Java thread. */
    void (*prepare)(const struct options *options);
    /* A sampler that cannot start logs why, and clears its field in `running` (running.h). */
    void (*start)(JNIEnv *env, const struct options *options);
    /* Runs ten times a second, on the writer thread. */
    void (*tick)(JNIEnv *env);
    /* Also runs after a start that failed. */
    void (*stop)(JNIEnv *env);
};

extern const struct sampler method_id_sampler, signal_sampler, cpu_sampler, thread_sampler,
    wall_sampler, alloc_sampler, lock_sampler, exception_sampler, virtual_thread_sampler,
    gc_sampler, safepoint_sampler, out_of_memory_sampler, request_sampler, native_memory_sampler;

/* These call the member of that name in every sampler. */
void samplers_add_callbacks(jvmtiEventCallbacks *callbacks);
void samplers_prepare(const struct options *options);
void samplers_start(JNIEnv *env, const struct options *options);
void samplers_tick(JNIEnv *env);
void samplers_stop(JNIEnv *env);

#endif
