/* What a flame graph draws. */
#ifndef ANALYZER_PAGE_FLAME_H
#define ANALYZER_PAGE_FLAME_H

#include "analyzer/query/diff.h"

/* Adds the tables "frames", parents first and starting with the root, and "names", to which they
 * refer by row. With `search`, the record "search" has the share of the stacks that match it.
 * `comparison` may be NULL; otherwise `view` is its second side. */
void flame_tables(const struct view *view, const struct comparison *comparison,
                  const struct call_walk *walk, const char *search, struct result *result);

/* These give the view new stacks in the arena. `focus` is a table by function. */

/* Keeps the stacks through the focus: from its outermost call down, or its innermost one up. */
void flame_cut(struct view *view, const bool *focus, bool keeps_callers, struct arena *arena);

/* Of each run of frames that are not the user's code, keeps the one that was entered first, and the
 * focus if that is not NULL. */
void flame_fold(struct view *view, const bool *focus, struct arena *arena);

#endif
