/* What every result says about its view: what was added up, and what is missing or doubtful. */
#ifndef ANALYZER_ENGINE_REPORTS_DESCRIBE_H
#define ANALYZER_ENGINE_REPORTS_DESCRIBE_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/stats/tally.h"

/* Adds the headline, the top-level fields and all notes, and returns the view's sum. */
struct tally describe_view(const struct view *view, struct result *result);

/* describe_view for amounts that are divided by this many requests, or with 0 are not. */
struct tally describe_view_per(const struct view *view, double requests, struct result *result);

/* Adds the fields that give the window. */
void describe_window(const struct view *view, struct table *record);

/* Adds the input's warnings, and the window's losses, as notes. */
void describe_input(const struct view *view, struct result *result);

/* The same, with only the warnings on one of these topics. Without TOPIC_REQUESTS, the answer is
 * not one that --slower-than narrows. */
void describe_input_on(const struct view *view, uint32_t topics, struct result *result);

/* Only the warnings. */
void describe_warnings(const struct model *model, uint32_t topics, struct result *result);

/* The topics on which the sums of the view's metric depend. */
uint32_t view_topics(const struct view *view);

/* Adds a note that says why the view has no samples. */
void describe_emptiness(const struct view *view, struct result *result);

/* "10s..20s", or "" for an input without times. */
const char *window_text(const struct view *view, struct arena *arena);

/* "12.3 s (0.41 cores)" or "1.20 GB (40.0 MB/s)". */
const char *amount_text(const struct view *view, double amount, struct arena *arena);

/* "1,200 samples", or that their number is not known. */
const char *samples_text(const struct tally *sum, struct arena *arena);

struct view_sum {
    struct tally tally;
    double incomplete_percent;   /* of the value, whose stack is incomplete; or NAN */
    double outside_tlab_percent; /* of the value whose side is known; or NAN */
};

/* `is_incomplete` is from incomplete_stacks, or NULL if that share is not needed. */
struct view_sum view_sum(const struct view *view, const bool *is_incomplete);

/* A table by stack, in the arena; NULL if memory ran out. */
const bool *incomplete_stacks(const struct model *model, struct arena *arena);

/* The sum of an amount gauge over the window, or NAN if there is none. */
double gauge_sum(const struct view *view, const char *name);

/* The highest value of a level gauge in the window, or NAN. */
double gauge_peak(const struct view *view, const char *name);

#endif
