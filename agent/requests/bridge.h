/*
 * Loads and calls the agent's Java code: jvmprof.requests.Bridge. Nothing is loaded until a class
 * is to be changed, and then it stays for the life of the JVM.
 */
#ifndef AGENT_REQUESTS_BRIDGE_H
#define AGENT_REQUESTS_BRIDGE_H

#include <jni.h>
#include <stdbool.h>

#include "agent/options/options.h"

#define BRIDGE_FAILURE_SIZE 256

struct transformation {
    const char *class_name;
    const char *framework; /* or NULL */
    const char *traces[OPTIONS_MAX_TRACES];
    int trace_count;
    const unsigned char *class_file;
    jint class_file_size;

    /* The results. */
    jbyteArray changed; /* a local reference, or NULL if no method was wanted */
    bool has_matched[OPTIONS_MAX_TRACES];
    char failure[BRIDGE_FAILURE_SIZE];
};

/* Hooks work from start to stop, and may give out `max_names` names. */
void bridge_start(JNIEnv *env, int max_names);
void bridge_stop(JNIEnv *env);

/* The context of a virtual thread that a sample falls in (see request_context.h), or 0. */
uint64_t bridge_sample_context(JNIEnv *env, jobject thread);

/* Returns false with `failure` set. Leaves local references, but no exception. */
bool bridge_transform(JNIEnv *env, struct transformation *transformation);

#endif
