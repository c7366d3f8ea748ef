/* Gives a view new stacks, which live in the arena. `focus` is a table by function. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_STACKS_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_STACKS_H

#include "analyzer/engine/select/view.h"

/* Keeps only the stacks that contain the focus, cut at its outermost or its innermost call. */
void stacks_cut(struct view *view, const bool *focus, bool keeps_callers, struct arena *arena);

/* Collapses consecutive frames of library code into the outermost one. The frames of `focus`, which
 * may be NULL, are kept too. */
void stacks_fold(struct view *view, const bool *focus, struct arena *arena);

#endif
