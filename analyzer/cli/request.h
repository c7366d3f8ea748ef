/* What the commands that answer from a model share: inputs, selection flags and output. */
#ifndef ANALYZER_CLI_REQUEST_H
#define ANALYZER_CLI_REQUEST_H

#include "analyzer/cli/command.h"
#include "analyzer/cli/output.h"
#include "analyzer/fleet/filter.h"
#include "analyzer/model/builder.h"
#include "analyzer/query/call_tree.h"
#include "analyzer/query/top.h"

/* For request_open: only the events of the selection's metric. A command that opens one view, and
 * looks at no event's time, may add TOTALS_ONLY. */
#define METRIC_EVENTS 0U

extern const struct flag SELECTION_FLAGS[];
extern const struct flag ROW_FLAGS[];  /* for request_read_rows */
extern const struct flag CALL_FLAGS[]; /* for request_read_calls */

struct loaded_input {
    const char *name; /* its paths, as words of a shell command */
    struct model *model;
};

struct request {
    const struct arguments *arguments;
    struct selection selection;
    struct result result;
    struct arena arena;
    ARRAY(struct loaded_input) inputs;
    ARRAY(const char *) input_paths;
    bool is_metric_settled; /* by a flag, or by the first input */
    bool has_own_output;    /* the command wrote its output, so only the result's notes are shown */
    int exit_code;
};

/* Reads the selection, calls `answer` to fill the result, and writes it. Returns the exit code. */
int request_run(const struct arguments *arguments,
                bool (*answer)(struct request *request, struct error *error), struct error *error);

/* For a request that request_run did not make. */
void request_release(struct request *request);

/* Opens operands, each a path with an optional @WINDOW, as one view that lasts as long as the
 * request. The same paths are read only once. `wanted_events` has a bit for each event_kind. */
bool request_open(struct request *request, const char *const *operands, size_t count,
                  unsigned wanted_events, struct view *view, struct error *error);

/* request_open for all of the command's operands. */
bool request_open_all(struct request *request, unsigned wanted_events, struct view *view,
                      struct error *error);

/* Opens each operand as a view of its own. A name of the selection must occur in one of them. An
 * operand that is only a window takes the path of the first. */
bool request_open_each(struct request *request, const char *const *operands, size_t count,
                       unsigned wanted_events, struct view *views, struct error *error);

/* Opens all operands but the one that names a method, which comes first or last, and finds that. */
bool request_open_method(struct request *request, struct view *view, const bool **is_method,
                         struct error *error);

/* Opens the file that --output names, or gives standard output; NULL on failure. The result's
 * notes then go to standard error. */
FILE *request_create_output(struct request *request, struct error *error);

/* Closes it, and removes a file that was not written whole. Returns whether it was. */
bool request_close_output(struct request *request, FILE *out, bool is_written, struct error *error);

/* Fills `request->selection` from the flags. */
bool request_read_selection(struct request *request, struct error *error);

/* Reads --metric, and leaves `*metric` alone without it. */
bool arguments_metric(const struct arguments *arguments, enum metric *metric, struct error *error);

/* These change the defaults in `options` as the flags say. */
bool request_read_rows(struct request *request, struct row_options *options, struct error *error);
bool request_read_calls(struct request *request, struct call_tree_options *options,
                        struct error *error);

/* The values of a flag, split at commas. */
struct name_list request_list(struct request *request, const char *flag);

/* Reads --per, which has a count of requests for each of `count` inputs or one for all. Sets
 * `*requests` to NULL without it. */
bool request_read_per(struct request *request, size_t count, const double **requests,
                      struct error *error);

#endif
