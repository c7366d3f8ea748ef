/* Diverts functions of libjvm to the agent, for good, with a jump over their first bytes. */
#ifndef AGENT_HOTSPOT_CODE_PATCH_H
#define AGENT_HOTSPOT_CODE_PATCH_H

#include <jvmti.h>
#include <stddef.h>

#include "agent/arch/detour.h"

struct code_patch {
    uintptr_t function;
    uintptr_t hook;
    struct detour detour; /* filled in before the first call can reach `hook` */
};

enum patch_outcome {
    PATCH_APPLIED,
    PATCH_UNKNOWN_CODE, /* a function starts with instructions that cannot be moved */
    PATCH_FORBIDDEN,    /* by the system */
};

/* Applies all of the patches or none. In a JVM that already runs, this takes one short safepoint,
 * and must be called on a Java thread. */
enum patch_outcome code_patch_apply(jvmtiEnv *jvmti, struct code_patch *patches, size_t count);

#endif
