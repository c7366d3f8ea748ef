/* Tells a part of memory that keeps growing from one that warms up, steps up or goes up and down.
 */
#ifndef ANALYZER_ENGINE_REPORTS_MEMORY_LEAK_H
#define ANALYZER_ENGINE_REPORTS_MEMORY_LEAK_H

#include "analyzer/engine/reports/memory/levels.h"

struct leak {
    int part;           /* enum memory_part, or PART_UNEXPLAINED */
    struct level level; /* its readings in the time that was judged */
    double bytes_per_second;
};

/* The parts outside the heap that keep growing. The one that grew most is first. */
struct leaks {
    struct leak items[LEVEL_PART_COUNT];
    size_t count;
    double bytes_per_second; /* of all */
    /* At that rate, from the window's end until the cgroup's limit is reached, or without one until
     * the host has no memory available. NAN if neither is known. */
    double time_left_ns;
};

struct leaks leaks_find(const struct memory_levels *levels);

/* Whether the window has the readings that it takes to find one. */
bool leak_can_be_found(const struct memory_levels *levels);

/* The sentences that give their sizes and rates, the time that is left, and what NMT says. */
const char *leaks_text(const struct leaks *leaks, const struct memory_levels *levels,
                       struct arena *arena);

#endif
