/* What a flame graph draws. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_FLAME_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_FLAME_H

#include "analyzer/engine/reports/diff.h"

/* Adds the tables "frames", parents first and starting with the root, and "names", to which they
 * refer by row. If the walk has a search, the record "search" has the share of the stacks that
 * match it. `comparison` may be NULL; otherwise `view` is its second side, and there are no tiers.
 */
void flame_tables(const struct view *view, const struct comparison *comparison,
                  const struct call_walk *walk, bool shows_tiers, struct result *result);

#endif
