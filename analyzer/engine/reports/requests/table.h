/* The table of requests by name, and what every answer about requests says of them. */
#ifndef ANALYZER_ENGINE_REPORTS_REQUESTS_TABLE_H
#define ANALYZER_ENGINE_REPORTS_REQUESTS_TABLE_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/endpoints.h"

/* Adds the headline, the top-level fields, the table "rows" and the notes. A limit of 0 is none. */
void requests_report(const struct view *view, size_t limit, struct result *result);

/* Adds only the table, and returns how many rows the limit left out. */
size_t requests_table(const struct view *view, const char *key, size_t limit,
                      struct result *result);

/* "12,345 (411/s), 3 errors, p50 1.20 ms, p99 48.0 ms". */
const char *requests_text(const struct view *view, const struct request_sum *sum,
                          struct arena *arena);

/* The one name that the view's requests have, or words for several. */
const char *requests_name_text(const struct view *view, struct arena *arena);

/* Notes why there are no requests, or what their figures leave out; and the input's warnings. */
void requests_notes(const struct view *view, struct result *result);

#endif
