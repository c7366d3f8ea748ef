/* The finding on memory outside the heap, which `jvmprof memory` shows too. */
#ifndef ANALYZER_ENGINE_REPORTS_FINDINGS_NATIVE_GROWTH_H
#define ANALYZER_ENGINE_REPORTS_FINDINGS_NATIVE_GROWTH_H

#include "analyzer/engine/reports/findings/finding.h"
#include "analyzer/engine/reports/memory/leak.h"

/* For at least one leak. */
struct finding native_growth_finding(const struct view *view, const struct memory_levels *levels,
                                     const struct leaks *leaks, struct arena *arena);

#endif
