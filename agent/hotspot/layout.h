#ifndef AGENT_HOTSPOT_LAYOUT_H
#define AGENT_HOTSPOT_LAYOUT_H

#include "agent/hotspot/handler/layout.h"

/*
 * Looks up every offset of `layout` by name, and sets its knows_ flags. Returns the first name that
 * the walker needs and the JVM lacks, or NULL.
 */
const char *layout_look_up(void);

#endif
