/* What one request did, and when. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_ONE_REQUEST_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_ONE_REQUEST_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* `which` is "START+LENGTH NAME", from a row of requests_list, with both times in nanoseconds. Adds
 * the tables of requests_show_one, and "events": the request's samples and the GC pauses that
 * stopped it, timed from its start. If there is no such request, it adds only a note. */
void chart_one_request(const struct view *view, const char *which, struct result *result);

#endif
