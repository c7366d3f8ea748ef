/* Which requests belong in an export of a view. */
#ifndef ANALYZER_FORMATS_REQUEST_SELECTION_H
#define ANALYZER_FORMATS_REQUEST_SELECTION_H

#include "analyzer/engine/select/view.h"

/* Whether the request is selected, and ran at some time in the window. */
static inline bool export_has_request(const struct view *view, const struct record *request)
{
    struct span bounds = view_bounds(view);

    return (!view->keeps_endpoint || view->keeps_endpoint[request->context]) &&
           (!view->keeps_request || view->keeps_request[request->request]) &&
           request->start_ns < bounds.end_ns &&
           request->start_ns + request->length_ns >= bounds.start_ns;
}

/* Figures cannot be cut, so they go with the window that has the middle of their time. With
 * --slower-than there are none, as they would count requests whose samples are left out. */
static inline bool export_has_statistics(const struct view *view, const struct request_stats *stats)
{
    return (!view->keeps_endpoint || view->keeps_endpoint[stats->context]) &&
           !view->keeps_request && view_contains(view, stats->time_ns - stats->length_ns / 2);
}

#endif
