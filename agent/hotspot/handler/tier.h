/* Tells from a sample's pc how its code ran, which AsyncGetCallTrace does not. */
#ifndef AGENT_HOTSPOT_HANDLER_TIER_H
#define AGENT_HOTSPOT_HANDLER_TIER_H

#include "agent/core/handler/frames.h"
#include "profile/tiers.h"

/* The tier of the code at `pc`, where the current thread was interrupted with this stack. */
enum tier tier_of_sample(uintptr_t pc, const struct frame_list *stack);

#endif
