/* Why the slow requests are slow, which they are, and what one of them did when. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_SLOW_REQUESTS_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_SLOW_REQUESTS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds the tables of tail_report; "slowest", from requests_list; and for one request, the tables of
 * requests_show_one and "events": its samples and the GC pauses that stopped it, timed from its
 * start. `which` is "START+LENGTH NAME", from a row of "slowest" with both times in nanoseconds, or
 * NULL for the slowest. They are one answer as each needs the causes of wall time, which are
 * costly.
 */
void chart_slow_requests(const struct view *view, size_t limit, const char *which,
                         struct result *result);

#endif
