/* Names with a compiler's numbers that are not those of paired methods: the classes of allocated
 * objects and of locks, and methods without fingerprints. */
#ifndef ANALYZER_ENGINE_STATS_BUILDS_NUMBERED_NAMES_H
#define ANALYZER_ENGINE_STATS_BUILDS_NUMBERED_NAMES_H

#include "analyzer/engine/stats/builds/pairing.h"

/* An anonymous class takes the later number of its methods. Where nothing says which became which,
 * and the two sides have different numbers, each number becomes a '*'. Returns whether any did. */
bool numbered_names_settle(const struct paired_side sides[SIDE_COUNT],
                           struct model *const renamed[SIDE_COUNT], struct arena *arena);

#endif
