/* Runs a command that answers from a model, and writes its result or its file. */
#ifndef ANALYZER_CLI_ANSWER_H
#define ANALYZER_CLI_ANSWER_H

#include "analyzer/cli/command.h"
#include "analyzer/cli/output.h"
#include "analyzer/fleet/filter.h"
#include "analyzer/open/inputs.h"
#include "analyzer/sources/library.h"

/* Reads the selection, calls `answer` to fill the result, and writes it. Returns the exit code. */
int query_run(const struct arguments *arguments,
              bool (*answer)(struct query *query, struct error *error), struct error *error);

/* Quotes the first line of code in each of the result's tables. Fails if --src is wrong. */
bool query_quote_sources(struct query *query, struct error *error);

/* Opens the file that --output names, or gives standard output; NULL on failure. The result's
 * notes then go to standard error. */
FILE *query_create_output(struct query *query, struct error *error);

/* Closes it, and removes a file that was not written whole. Returns whether it was. */
bool query_close_output(struct query *query, FILE *out, bool is_written, struct error *error);

#endif
