/* What deserves a look. To add a finding, add a function to FINDERS. */
#ifndef ANALYZER_ENGINE_REPORTS_FINDINGS_FINDINGS_H
#define ANALYZER_ENGINE_REPORTS_FINDINGS_FINDINGS_H

#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/reports/result.h"

/* Adds the table "findings", costliest first, each with its evidence and a command that digs
 * further. `gc` is the view's. */
void findings_table(const struct view *view, const struct gc_figures *gc,
                    double outside_tlab_percent, struct result *result);

#endif
