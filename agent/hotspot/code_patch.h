/* Diverts functions of libjvm to the agent, for good, with a jump over their first bytes. */
#ifndef AGENT_HOTSPOT_CODE_PATCH_H
#define AGENT_HOTSPOT_CODE_PATCH_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>

#include "agent/arch/detour.h"

struct code_patch {
    uintptr_t function;
    uintptr_t hook;
    struct detour detour; /* filled in before the first call can reach `hook` */
};

/* A patch of one function that is found by its symbol, and tried only once. */
struct named_patch {
    const char *symbol; /* NULL if this JVM is not to be patched */
    struct code_patch patch;
    bool was_tried, is_applied;
};

enum patch_outcome {
    PATCH_APPLIED,
    PATCH_UNKNOWN_CODE, /* a function starts with instructions that cannot be moved */
    PATCH_FORBIDDEN,    /* by the system */
};

/* Applies all of the patches or none. In a JVM that already runs, this takes one short safepoint,
 * and must be called on a Java thread. */
enum patch_outcome code_patch_apply(jvmtiEnv *jvmti, struct code_patch *patches, size_t count);

/* Calls work(argument) while no Java thread runs, or not at all if that cannot be arranged. */
void code_patch_run_when_safe(jvmtiEnv *jvmti, void (*work)(void *), void *argument);

#define MAX_NAMED_PATCHES 4

/* Like code_patch_apply for each of the patches alone, with one search of libjvm's symbols. */
void code_patch_apply_named(jvmtiEnv *jvmti, struct named_patch *const *patches, size_t count);

#endif
