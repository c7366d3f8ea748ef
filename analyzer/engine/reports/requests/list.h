/* The slowest single requests. */
#ifndef ANALYZER_ENGINE_REPORTS_REQUESTS_LIST_H
#define ANALYZER_ENGINE_REPORTS_REQUESTS_LIST_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds a table with at most `limit` requests, or with 0 all that were kept. Returns the slowest, or
 * NULL if there is none. */
const struct record *requests_list(const struct view *view, const char *key, size_t limit,
                                   struct result *result);

/* Adds "request", with the request's row of that table, and "parts", its time by cause and line. */
void requests_show_one(const struct view *view, const struct record *request,
                       struct result *result);

#endif
