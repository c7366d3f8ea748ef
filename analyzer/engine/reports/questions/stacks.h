/* Gives a view new stacks, which live in the arena. `focus` is a table by function. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_STACKS_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_STACKS_H

#include "analyzer/engine/select/view.h"

/* Keeps the stacks through the focus: from its outermost call down, or its innermost one up. */
void stacks_cut(struct view *view, const bool *focus, bool keeps_callers, struct arena *arena);

/* Of each run of frames that are not the user's code, keeps the one that was entered first, and the
 * focus if that is not NULL. */
void stacks_fold(struct view *view, const bool *focus, struct arena *arena);

#endif
