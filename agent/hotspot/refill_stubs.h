/*
 * With JDK 8's flag FastTLABRefill, code from the C1 compiler takes TLABs and objects from eden in
 * four stubs, without calling the JVM's allocator. These functions stop that for good.
 */
#ifndef AGENT_HOTSPOT_REFILL_STUBS_H
#define AGENT_HOTSPOT_REFILL_STUBS_H

#include <jvmti.h>
#include <stdbool.h>

/* At launch, before the stubs are generated, it clears the flag. Later it does nothing. */
void refill_stubs_prevent(jvmtiEnv *jvmti);

/* Patches the stubs if they exist, in one short safepoint. Needs layout.knows_frames. */
void refill_stubs_bypass(jvmtiEnv *jvmti);

bool refill_stubs_are_in_use(void);

#endif
