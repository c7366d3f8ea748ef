/* The answers of `jvmprof gc`. */
#ifndef ANALYZER_ENGINE_REPORTS_GC_REPORT_H
#define ANALYZER_ENGINE_REPORTS_GC_REPORT_H

#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/reports/result.h"

/* Adds every figure, the tables by kind and by cause, the timeline and the notes. */
void gc_report(const struct view *view, struct result *result);

/* Adds the figures of two views side by side. */
void gc_compare(const struct view *before, const struct view *after, struct result *result);

/* Adds the tables of pauses by kind and by cause, and of concurrent phases by name. */
void gc_breakdowns(const struct view *view, struct result *result);

/* Adds a table of pauses and heap use in even steps of time. */
void gc_timeline(const struct view *view, struct result *result);

/* Adds one row for each pause. */
void gc_list(const struct view *view, struct result *result);

/* The window's longest pause, or the one nearest to a time; NULL if it has none. */
const struct gc_pause *gc_longest_pause(const struct view *view);
const struct gc_pause *gc_nearest_pause(const struct view *view, int64_t time_ns);

/* Adds what is known of one of the model's pauses, and what filled the heap before it. */
void gc_explain(const struct view *view, const struct gc_pause *pause, struct result *result);

#endif
