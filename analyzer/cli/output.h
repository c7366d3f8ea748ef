/* Writes a result to standard output in the form that the flags ask for. */
#ifndef ANALYZER_CLI_OUTPUT_H
#define ANALYZER_CLI_OUTPUT_H

#include "analyzer/engine/reports/result.h"
#include "base/arguments.h"

/* --json, --csv, --markdown and --table. */
extern const struct flag OUTPUT_FLAGS[];

/* How many of --json, --csv and --markdown were given. */
int output_form_count(const struct arguments *arguments);

/* Fails if they contradict each other. command_main asks before a command does any work. */
bool output_check_flags(const struct arguments *arguments, struct error *error);

/* Fails if the result ran out of memory. With CSV, the notes go to standard error. */
bool output_result(const struct arguments *arguments, const struct result *result,
                   struct error *error);

/* Writes only the result's notes, to standard error. */
void output_notes(const struct result *result);

#endif
