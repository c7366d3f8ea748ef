/* What the recording lost: all of it for JSON, and in words where it could change an answer. */
#ifndef ANALYZER_ENGINE_REPORTS_LOSSES_H
#define ANALYZER_ENGINE_REPORTS_LOSSES_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds the window's losses to the record "losses", and a note for each that takes whole events
 * away or that an option can prevent. The others show as a share of incomplete stacks. */
void describe_losses(const struct view *view, struct result *result);

/* The main reason for the view's incomplete stacks, as words that follow "because"; or NULL. */
const char *incomplete_stack_reason(const struct view *view, struct arena *arena);

#endif
