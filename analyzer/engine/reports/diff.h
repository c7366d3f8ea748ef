/* What changed between two views, with the error of each difference. */
#ifndef ANALYZER_ENGINE_REPORTS_DIFF_H
#define ANALYZER_ENGINE_REPORTS_DIFF_H

#include "analyzer/engine/reports/call_tree.h"
#include "analyzer/engine/reports/code_changes.h"
#include "analyzer/engine/reports/top.h"

enum basis {
    BASIS_SECOND,
    BASIS_REQUEST,
    BASIS_TOTAL, /* for the live heap, and for inputs without a duration */
};

struct comparison {
    struct view views[SIDE_COUNT];
    enum basis basis;
    struct exposure exposure;
    struct divisor requests[SIDE_COUNT]; /* if the inputs counted them; else zeroed */
    const struct builds *builds;         /* from builds_match, for the caller to set; or NULL */
};

/* `requests` has a count for each side, or is NULL to compare per second. */
struct comparison comparison_of(const struct view *before, const struct view *after,
                                const double *requests);

/* Compares per request, by the counts in the inputs. Its tables live in the arena. */
struct comparison comparison_per_request(const struct view *before, const struct view *after,
                                         struct arena *arena);

/* Adds the headline, the top-level fields and the notes. */
void diff_describe(const struct comparison *comparison, struct result *result);

/* Adds one table, ranked by the size of the change. */
void diff_table(const struct comparison *comparison, const struct row_options *options,
                struct result *result);

/* Adds the call tree of the changes as the table "rows". */
void diff_call_tree(const struct comparison *comparison, const struct call_tree_options *options,
                    struct result *result);

/* The name along `dimension` whose value changed most, in the arena; NULL if there is none.
 * Sets `change`. */
const char *diff_leader(const struct comparison *comparison, const struct dimension *dimension,
                        struct change *change, struct arena *arena);

/* "12.0 MB/s", "12.0 kB per request" or "12.0 MB". */
const char *comparison_text(const struct comparison *comparison, double value, struct arena *arena);

#endif
