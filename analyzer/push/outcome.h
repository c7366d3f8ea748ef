/* What a run of `push` did. */
#ifndef ANALYZER_PUSH_OUTCOME_H
#define ANALYZER_PUSH_OUTCOME_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/push/pusher.h"

/* Adds the counts, and the table "rows" with the total of each profile type. */
void push_describe(const struct push_counts *counts, bool is_complete, struct result *result);

#endif
