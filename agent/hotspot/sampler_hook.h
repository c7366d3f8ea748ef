/* Lets the agent choose the objects that the JVM's allocation sampler reports. */
#ifndef AGENT_HOTSPOT_SAMPLER_HOOK_H
#define AGENT_HOTSPOT_SAMPLER_HOOK_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>

#include "agent/hotspot/code_patch.h"

struct sample_choice {
    bool is_picked;       /* from JDK 25, the object is reported even if it is not */
    size_t bytes_to_next; /* the first object that reaches beyond these is asked about */
};

/*
 * Is asked about that object, and perhaps about others, just after they were allocated. It runs
 * inside the JVM, on the allocating thread, and may make no JNI or JVMTI call. Returns false to
 * leave the choice to the JVM, as it must without layout.knows_tlab.
 */
typedef bool sample_chooser(JNIEnv *env, struct sample_choice *choice);

/* The patch that installs the hook. */
struct named_patch *sampler_hook_patch(sample_chooser *chooser);

#endif
