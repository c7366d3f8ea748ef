/* The series behind the page's charts. Times are offsets from the input's start. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_CHARTS_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_CHARTS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds "steps", with CPU in cores, allocation per second and the number of threads, and the tables
 * of chart_pauses. A step in which nothing was recorded has no values. */
void chart_timeline(const struct view *view, struct result *result);

/* Adds "heap", the heap's levels with every peak and trough that a screen can show; "pauses", the
 * longest pause in each short step; and "histogram", the number of pauses by length. */
void chart_pauses(const struct view *view, struct result *result);

/* Adds the records "previous" and "next", for those of the pause's neighbours that exist. */
void chart_neighbours(const struct view *view, const struct gc_pause *pause, struct result *result);

/* Adds "lanes", the `limit` threads (0 for all) with most of the view's metric, of those with
 * `search` in their name if that is not NULL; and "cells", their load and states in each step. */
void chart_lanes(const struct view *view, size_t limit, const char *search, struct result *result);

#endif
