/* Puts the text of a guilty line under its row. */
#ifndef ANALYZER_ENGINE_REPORTS_SOURCE_QUOTE_H
#define ANALYZER_ENGINE_REPORTS_SOURCE_QUOTE_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/reports/source/finder.h"

/* Gives the column "source" to each table whose first row names a line that can be found. A source
 * that does not fit is not quoted, and gets a note. */
void source_quote_leaders(struct result *result, struct source_finder *finder);

#endif
