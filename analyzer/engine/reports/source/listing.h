/* A method's source, with the cost of each line beside it. */
#ifndef ANALYZER_ENGINE_REPORTS_SOURCE_LISTING_H
#define ANALYZER_ENGINE_REPORTS_SOURCE_LISTING_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/reports/source/finder.h"
#include "analyzer/engine/select/view.h"

#define ALL_LINES SIZE_MAX

struct listing_options {
    const char *method; /* as the user wrote it */
    struct source_finder *finder;
    size_t context;      /* lines around each that has a cost, or ALL_LINES for the whole method */
    bool has_one_metric; /* people see only the view's */
};

/* Adds the headline, the table "rows" and the notes. `before` is NULL unless views are compared.
 * Fails if no view has the method. */
bool source_listing(const struct view *before, const struct view *after,
                    const struct listing_options *options, struct result *result,
                    struct error *error);

#endif
