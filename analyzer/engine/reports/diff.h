/* What changed between two views, with the error of each difference. */
#ifndef ANALYZER_ENGINE_REPORTS_DIFF_H
#define ANALYZER_ENGINE_REPORTS_DIFF_H

#include "analyzer/engine/reports/call_tree.h"
#include "analyzer/engine/reports/comparison.h"
#include "analyzer/engine/reports/top.h"

/* Adds one table, ranked by the size of the change. */
void diff_table(const struct comparison *comparison, const struct row_options *options,
                struct result *result);

/* Adds the call tree of the changes as the table "rows". */
void diff_call_tree(const struct comparison *comparison, const struct call_tree_options *options,
                    struct result *result);

/* The name along `dimension` whose value changed most, in the arena; NULL if there is none.
 * Sets `change`. */
const char *diff_leader(const struct comparison *comparison, const struct dimension *dimension,
                        struct change *change, struct arena *arena);

#endif
