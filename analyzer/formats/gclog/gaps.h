/* Tells from what was found in a GC log whether it may lack a pause, and warns of that. */
#ifndef ANALYZER_FORMATS_GCLOG_GAPS_H
#define ANALYZER_FORMATS_GCLOG_GAPS_H

#include "analyzer/engine/model/builder.h"
#include "analyzer/formats/gclog/gclog.h"

struct log_gaps {
    uint32_t path; /* a string of the model's */
    struct gclog_summary summary;
};

/* What all logs of a run of the JVM show together. */
struct run_of_logs {
    bool has_pauses;
    bool goes_on; /* in a later log */
    int64_t longest_pause_ns;
};

struct log_gaps log_gaps_of(struct model *model, const char *path,
                            const struct gclog_summary *summary);

/* Why the log would not show a pause, or NULL. A collector that is named and never ran has none. */
const char *log_gaps_why_no_pauses(const struct gclog_summary *summary);

/* These return whether they warned: of one log, and of a file between two logs of one run. */
bool log_gaps_warn(struct model *model, const struct log_gaps *log, struct run_of_logs run);
bool log_gaps_warn_between(struct model *model, const struct log_gaps *before,
                           const struct log_gaps *after);

#endif
