/* One question of a command or of the page: its flags, what they select, and its result. */
#ifndef ANALYZER_ENGINE_REPORTS_QUERY_H
#define ANALYZER_ENGINE_REPORTS_QUERY_H

#include "analyzer/engine/reports/call_tree.h"
#include "analyzer/engine/reports/top.h"
#include "base/arguments.h"

extern const struct flag SELECTION_FLAGS[];
extern const struct flag ROW_FLAGS[];  /* for query_read_rows */
extern const struct flag CALL_FLAGS[]; /* for query_read_calls */

struct loaded_input {
    const char *name; /* its paths, as words of a shell command */
    struct model *model;
};

struct query {
    const struct arguments *arguments;
    struct selection selection;
    struct result result;
    struct arena arena;
    ARRAY(struct loaded_input) inputs;
    ARRAY(const char *) input_paths;
    struct kept_input *kept; /* for one whole input that is read again and again, or NULL */
    bool takes_sample_types; /* --metric may name one of a file that is yet to be read */
    bool is_metric_settled;  /* by a flag, or by the first input */
    bool has_own_output; /* the command wrote its output, so only the result's notes are shown */
    int exit_code;
};

/* Fills `query->selection` from the flags. */
bool query_read_selection(struct query *query, struct error *error);

/* Reads --metric, and leaves `*metric` alone without it. */
bool arguments_metric(const struct arguments *arguments, enum metric *metric, struct error *error);

/* These change the defaults in `options` as the flags say. */
bool query_read_rows(struct query *query, struct row_options *options, struct error *error);
bool query_read_calls(struct query *query, struct call_tree_options *options, struct error *error);

/* The values of a flag, split at commas. */
struct name_list query_list(struct query *query, const char *flag);

#endif
