/* Works out, before an input is read, which of its files and which of its time the windows need. */
#ifndef ANALYZER_OPEN_REACH_H
#define ANALYZER_OPEN_REACH_H

#include "analyzer/engine/reports/query.h"
#include "analyzer/input/load.h"
#include "analyzer/open/operands.h"

/* What the views of one input select of its time. */
struct windows {
    struct name_list texts; /* each as it follows an '@'; none if any view has no such window */
    struct span selected;   /* by --since and its like; else all of the time */
};

/* Starts zeroed but for `margin_ns`. */
struct reach {
    int64_t margin_ns;                   /* how much is read on each side of a window */
    bool is_known;                       /* if not, all must be read */
    struct span spans[MAX_WANTED_SPANS]; /* the windows, without the margins */
    size_t count;
};

bool windows_are_all_time(const struct windows *windows);

/* Guesses the spans from the starts and ends of the input's recordings, and narrows the plan to
 * them. If the input has no recording, the plan stays. Fails only if a window is misspelt. */
bool reach_plan(struct reach *reach, const struct operands *operands, const struct windows *windows,
                struct load_plan *plan, struct arena *arena, struct error *error);

/* Whether the model, read by a narrowed plan, has all of these windows. Another tool's file may
 * have moved the time from which they count. */
bool reach_covers(const struct model *model, const struct windows *windows);

/* Whether it also has, whole, the requests that ended in the spans, or those that ran in them. */
bool reach_has_ended_requests(const struct reach *reach, const struct model *model);
bool reach_has_running_requests(const struct reach *reach, const struct model *model);

#endif
