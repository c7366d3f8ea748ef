/* Libraries whose version differs between two builds, going by the names of their jars. */
#ifndef ANALYZER_ENGINE_STATS_BUILDS_LIBRARIES_H
#define ANALYZER_ENGINE_STATS_BUILDS_LIBRARIES_H

#include "analyzer/engine/stats/builds/pairing.h"

struct library_change {
    const char *name; /* "guava", or "JDK" */
    const char *versions[SIDE_COUNT];
    const char *files[SIDE_COUNT]; /* without their folders; NULL for the JDK */
};

struct library_changes {
    struct library_change *items; /* by name, after the JDK */
    size_t count;
};

/* Of the jars that have code in the recordings. It lives in the arena. */
struct library_changes libraries_compare(const struct paired_side sides[SIDE_COUNT],
                                         struct arena *arena);

#endif
