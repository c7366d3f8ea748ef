/* What the commands that answer from a folder's summaries share. */
#ifndef ANALYZER_CLI_FLEET_ANSWER_H
#define ANALYZER_CLI_FLEET_ANSWER_H

#include "analyzer/fleet/fleet.h"

typedef bool fleet_answer(const struct arguments *arguments, const struct fleet_query *query,
                          struct result *result, struct error *error);

/* Makes a query of the operands and FILTER_FLAGS, and writes its answer. Returns the exit code. */
int fleet_ask(const struct arguments *arguments, fleet_answer *answer, struct error *error);

#endif
