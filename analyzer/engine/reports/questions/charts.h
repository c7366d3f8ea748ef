/* The series behind the page's charts. Times are offsets from the input's start. A step in which
 * nothing was recorded has no values. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_CHARTS_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_CHARTS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/stats/steps.h"

/* Adds "steps", with CPU in cores, allocation per second and the number of threads; "gaps", the
 * times in which nothing was recorded; and the tables of chart_stalls and chart_pauses. */
void chart_timeline(const struct view *view, struct result *result);

/* Adds, if the input has any, "holders", the mean number of threads that waited for a lock, with a
 * column for each of the main holders; "throttling", the share of the container's periods that hit
 * its CPU limit; and "safepoints", the longest in each step. */
void chart_stalls(const struct view *view, const struct steps *steps, struct result *result);

/* Adds "levels": the resident size and its parts over time, of the JVM that memory_report shows. */
void chart_memory(const struct view *view, struct result *result);

/* Adds "heap", the heap's levels with every peak and trough that a screen can show; "pauses", the
 * longest pause in each short step; and "histogram", the number of pauses by length. */
void chart_pauses(const struct view *view, struct result *result);

/* Adds the records "previous" and "next", for those of the pause's neighbours that exist. */
void chart_neighbours(const struct view *view, const struct gc_pause *pause, struct result *result);

/* Adds "lanes", the `limit` threads (0 for all) with most of the view's metric, of those with
 * `search` in their name if that is not NULL; and "cells", their load in each step, and their time
 * in each state, or with `shows_causes` for each cause. */
void chart_lanes(const struct view *view, size_t limit, const char *search, bool shows_causes,
                 struct result *result);

#endif
