#ifndef AGENT_SAMPLERS_SAFEPOINTS_H
#define AGENT_SAMPLERS_SAFEPOINTS_H

#include "agent/hotspot/safepoint_hook.h"

/* Counts a safepoint that gets no record of its own. */
void safepoints_add_unlisted(const struct safepoint *safepoint);

/* The safepoints without a record since the last call; -1 if that is unknown. */
struct safepoint_totals safepoints_take_unlisted(void);

#endif
