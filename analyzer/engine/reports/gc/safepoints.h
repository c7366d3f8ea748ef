/* The stops of the application, for a collection or for anything else. */
#ifndef ANALYZER_ENGINE_REPORTS_GC_SAFEPOINTS_H
#define ANALYZER_ENGINE_REPORTS_GC_SAFEPOINTS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Times are nanoseconds, as far as they lie in the window. What the input does not give is NAN. */
struct safepoint_figures {
    double count;
    double time;
    double unlisted_count; /* the part of both that is known only as a total */
    double unlisted_time;
    double max_time_to_reach;
};

struct safepoint_figures safepoints_measure(const struct view *view);

/* Whether any of the safepoint lies in the window. */
bool safepoint_is_in(const struct view *view, const struct record *safepoint);

/* "ThreadDump", or "unknown". */
const char *safepoint_operation(const struct model *model, const struct record *safepoint);

/* The name of the thread that was last to stop, and the line where it ran; NULL if not seen. */
const char *safepoint_late_thread(const struct model *model, const struct record *safepoint);
const char *safepoint_late_site(const struct model *model, const struct record *safepoint,
                                struct arena *arena);

/* Adds the tables "operations" and "slow_safepoints", if the input has any safepoints. */
void safepoint_tables(const struct view *view, struct result *result);

#endif
