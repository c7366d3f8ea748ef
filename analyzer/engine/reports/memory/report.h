/* The answer of `jvmprof memory`: the parts of the resident size over time, and which grows. */
#ifndef ANALYZER_ENGINE_REPORTS_MEMORY_REPORT_H
#define ANALYZER_ENGINE_REPORTS_MEMORY_REPORT_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

void memory_report(const struct view *view, struct result *result);

#endif
