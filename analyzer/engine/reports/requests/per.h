/* What --per divides by: counts of requests from the command line, or from the inputs. */
#ifndef ANALYZER_ENGINE_REPORTS_REQUESTS_PER_H
#define ANALYZER_ENGINE_REPORTS_REQUESTS_PER_H

#include "analyzer/engine/reports/query.h"

struct per {
    bool is_given;
    double *counts; /* one for each input; NULL if the inputs are to say */
};

/* Reads --per for `count` inputs, of which all but the last are "before". */
bool per_read(struct per *per, struct query *query, size_t count, struct error *error);

/* Fails, with the reason, if the inputs are to say and one of the views has no requests. */
bool per_check(const struct per *per, const struct view *views, size_t count, struct error *error);

#endif
