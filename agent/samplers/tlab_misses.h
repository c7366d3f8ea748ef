/* Allocation samples from the allocator hook: all of them on JDK 8, and for tlab=exact. */
#ifndef AGENT_SAMPLERS_TLAB_MISSES_H
#define AGENT_SAMPLERS_TLAB_MISSES_H

#include <stdbool.h>

#include "agent/options/options.h"

/* `covers_inside` adds estimates of what was allocated inside TLABs. Returns NULL, or why not. */
const char *tlab_misses_start(const struct options *options, bool covers_inside);

void tlab_misses_stop(void);

#endif
