/*
 * Aligns the events of one GC log with those already in the model, from a recording of the same
 * JVM, or other logs. The log's events are at the ends of the model's arrays.
 */
#ifndef ANALYZER_FORMATS_GCLOG_LINE_UP_H
#define ANALYZER_FORMATS_GCLOG_LINE_UP_H

#include "analyzer/engine/model/builder.h"
#include "analyzer/formats/gclog/gclog.h"

/* Whether two timers could have given these lengths for one pause. */
bool pauses_have_like_length(const struct gc_pause *left, const struct gc_pause *right);

/* Where the log's events start in each array. */
struct log_tail {
    size_t pauses;
    size_t phases;
    size_t safepoints;
};

struct log_tail log_tail_mark(const struct model *model);
void log_tail_shift(struct model *model, struct log_tail tail, int64_t shift_ns);

/* Drops the log's events that start in none of the model's spans. Returns how many pauses. */
size_t log_tail_cut_to_spans(struct model *model, struct log_tail tail);

void log_tail_drop(struct model *model, struct log_tail tail);

/* A shift of the log's clock, and how well it puts the log's pauses on earlier ones. */
struct log_fit {
    int64_t shift_ns;
    size_t tried;   /* pauses that lie in the time that both cover */
    size_t matched; /* those that match a pause of similar length; 0 if no shift stands out */
};

/* Finds the best shift within `reach_ns` of the guess. */
struct log_fit log_tail_fit(struct model *model, struct log_tail tail, int64_t guess_ns,
                            int64_t reach_ns);

/* Whether `fit` matches a larger share of its pauses, or the same share of more. */
bool log_fit_is_better(struct log_fit fit, struct log_fit other);

/*
 * Drops the earlier events that the log's events repeat, and moves `tail` to match. The log covers
 * `span`. With `is_exact`, a pause is repeated only by one of the same length, as in another log of
 * the same run. Returns how many pauses were repeated.
 */
size_t log_tail_replace_repeats(struct model *model, struct log_tail *tail, struct span span,
                                bool is_exact);

#endif
