/* The GC logs of one input: it places each on the model's clock, beside a recording or the others.
 */
#ifndef ANALYZER_FORMATS_GCLOG_LOG_SET_H
#define ANALYZER_FORMATS_GCLOG_LOG_SET_H

#include "analyzer/formats/gclog/gclog.h"
#include "analyzer/formats/gclog/line_up.h"

struct log_set;

typedef ARRAY(struct span) span_array;

/* A log whose events are in the model from `tail` on. */
struct parsed_log {
    struct gclog_summary summary;
    struct log_tail tail;
    span_array runs; /* of the JVM, if it has several */
};

/* Call it before the first log adds to the model. Returns NULL if memory ran out. */
struct log_set *log_set_create(struct model *model);

/*
 * Places the log, and moves its `tail` to match. Returns
 * false, after a warning, if the log does not belong with the rest and its events were dropped.
 */
bool log_set_place(struct log_set *set, struct model *model, const char *path,
                   struct parsed_log *parsed);

/* Whether the logs are read beside a recording that has the pauses itself. */
bool log_set_has_recorded_pauses(const struct log_set *set);

/* Adds the time between the files of a rotation to the model's spans, and frees the set. */
void log_set_finish(struct log_set *set, struct model *model);

#endif
