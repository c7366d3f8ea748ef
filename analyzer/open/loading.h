/* Reads one input for a query: no more of it than the query needs, and merged where it may be. */
#ifndef ANALYZER_OPEN_LOADING_H
#define ANALYZER_OPEN_LOADING_H

#include "analyzer/open/reach.h"

/* For query_open, beside a bit for each event_kind. With none of those bits, only the events of the
 * selection's metric are read.
 *
 * A command that opens one view, and looks at no event's time, may add TOTALS_ONLY. It is ignored
 * as far as the flags need more than totals. */
#define METRIC_EVENTS 0U
/* A large input may be thinned. */
#define MAY_THIN (TOTALS_ONLY << 1)
/* The same, but only one that is more than a page can hold. */
#define MAY_THIN_LATE (TOTALS_ONLY << 2)
/* The command also looks at times outside the window. */
#define WHOLE_TIME (TOTALS_ONLY << 3)
/* It looks at all samples of the requests that ended in the window. */
#define WHOLE_REQUESTS (TOTALS_ONLY << 4)
/* It must tell an input without requests from a window without them. */
#define ANY_REQUEST (TOTALS_ONLY << 5)

/* How many events of each kind stay of a thinned input, beyond one for each set of like events. */
#define THINNED_SPARE_COUNT ((size_t)1 << 17)

/* Returns NULL on failure. `selection` is the one that the view will have. It may settle the
 * query's metric. */
struct model *loading_run(struct query *query, const struct operands *operands,
                          const struct windows *windows, const struct selection *selection,
                          unsigned wanted, struct error *error);

#endif
