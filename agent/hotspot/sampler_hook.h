/* Lets the agent choose the objects that the allocation sampler of JDK 11 to 24 reports. */
#ifndef AGENT_HOTSPOT_SAMPLER_HOOK_H
#define AGENT_HOTSPOT_SAMPLER_HOOK_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>

struct sample_choice {
    bool is_picked;
    size_t bytes_to_next; /* the first object that reaches beyond these is asked about */
};

/*
 * Is asked about that object, and about every one that does not fit into its thread's TLAB. It runs
 * inside the JVM, on the allocating thread, and may make no JNI or JVMTI call. Returns false to
 * leave the choice to the JVM, as it must without layout.knows_tlab.
 */
typedef bool sample_chooser(JNIEnv *env, size_t object_bytes, struct sample_choice *choice);

/* Installs the hook, once and for good. Returns false if this libjvm cannot be patched. */
bool sampler_hook_install(jvmtiEnv *jvmti, sample_chooser *chooser);

#endif
