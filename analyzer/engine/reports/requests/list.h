/* The slowest single requests. */
#ifndef ANALYZER_ENGINE_REPORTS_REQUESTS_LIST_H
#define ANALYZER_ENGINE_REPORTS_REQUESTS_LIST_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds the table "rows", with at most `limit` requests, or with 0 all that were kept. */
void requests_list(const struct view *view, size_t limit, struct result *result);

/* Adds "request", with the request's row of that table, and "parts", its time by cause and line. */
void requests_show_one(const struct view *view, const struct record *request,
                       struct result *result);

#endif
