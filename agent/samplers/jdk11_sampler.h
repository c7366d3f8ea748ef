/* Makes up for two faults of the allocation sampler in JDK 11, where it sets its own points. */
#ifndef AGENT_SAMPLERS_JDK11_SAMPLER_H
#define AGENT_SAMPLERS_JDK11_SAMPLER_H

#include "agent/hotspot/objects.h"
#include "agent/threads/handler/thread_slot.h"

/*
 * To be called for every object that the JVM picks, on the thread that allocated it, and only if
 * the side is known. Returns the chance that the object had of being picked.
 */
double jdk11_sampler_note_pick(struct thread_slot *slot, enum tlab_side side, uint64_t size,
                               double interval_bytes);

#endif
