/* Which part of the live heap, or of native memory, grows. */
#ifndef ANALYZER_ENGINE_REPORTS_GROWTH_H
#define ANALYZER_ENGINE_REPORTS_GROWTH_H

#include "analyzer/engine/reports/top.h"

struct growth {
    const char *name;
    double bytes_per_second; /* the slope of a least-squares line through the snapshots */
    struct tally first;      /* at the window's first snapshot */
    struct tally last;
    bool is_significant; /* from the first snapshot to the last, allowing for the number of rows */
    bool is_growing_still; /* a fair part of its growth came in the second half of the time */
};

/* The names that grow, fastest first, in the arena. The view's metric must be a level. Needs two
 * snapshots in the window, and sets `*snapshot_count` to how many it has. */
const struct growth *growth_measure(const struct view *view, const struct dimension *dimension,
                                    size_t *count, size_t *snapshot_count, struct arena *arena);

/* Adds them as a table, to follow describe_view, which says why a view is empty. Only the first
 * level is used. */
void growth_table(const struct view *view, const struct row_options *options,
                  struct result *result);

#endif
