/* How the samples of each frame of a flame graph ran. A sample has the tier of its innermost frame
 * alone, so a caller's sums are those of all the code that ran in it and below it. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_FLAME_TIERS_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_FLAME_TIERS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/stats/tree.h"
#include "profile/tiers.h"

struct tier_sums {
    double amounts[TIER_COUNT];
};

/* By node of the tree that this view and walk filled, in its arena; NULL if memory ran out. Notes
 * what is not known. */
const struct tier_sums *flame_tiers(struct tree *tree, const struct view *view,
                                    const struct call_walk *walk, struct result *result);

#endif
