#ifndef AGENT_SAMPLERS_HANDLER_NATIVE_WALK_H
#define AGENT_SAMPLERS_HANDLER_NATIVE_WALK_H

#include "agent/core/handler/alarm.h"
#include "agent/hotspot/handler/walker.h"

/* Has `alarm` nudged whenever a walk meets code of no known library. Call it before any walk. */
void native_walk_report_to(struct alarm *alarm);

/*
 * Walks through native frames, and adds them if `keeps_frames`. Returns MARKER_NONE at the root, or
 * when a Java thread's walk stands in generated code. Use inside fault_guard.
 */
enum marker native_walk(struct walk *walk, bool keeps_frames);

#endif
