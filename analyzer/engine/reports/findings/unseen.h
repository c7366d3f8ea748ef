/* What an input does not show, so that "no findings" is not taken for "nothing is wrong". */
#ifndef ANALYZER_ENGINE_REPORTS_FINDINGS_UNSEEN_H
#define ANALYZER_ENGINE_REPORTS_FINDINGS_UNSEEN_H

#include "analyzer/engine/reports/gc/figures.h"

/* "lock waits, exceptions", in the arena; NULL if the input has all that findings look at. */
const char *unseen_subjects(const struct view *view, const struct gc_figures *gc,
                            struct arena *arena);

#endif
