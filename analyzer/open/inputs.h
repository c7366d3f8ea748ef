/* Reads the files and folders that a query's operands name, and opens views of them. */
#ifndef ANALYZER_OPEN_INPUTS_H
#define ANALYZER_OPEN_INPUTS_H

#include "analyzer/open/loading.h"

/* Releases the query's models and its result. */
void query_release(struct query *query);

/* Opens operands, each a path with an optional @WINDOW, as one view that lasts as long as the
 * query. The same paths are read only once. `wanted_events` is as loading.h says. */
bool query_open(struct query *query, const char *const *operands, size_t count,
                unsigned wanted_events, struct view *view, struct error *error);

/* query_open for all of the command's operands. */
bool query_open_all(struct query *query, unsigned wanted_events, struct view *view,
                    struct error *error);

/* Opens each operand as a view of its own. A name of the selection must occur in one of them. An
 * operand that is only a window takes the path of the first. */
bool query_open_each(struct query *query, const char *const *operands, size_t count,
                     unsigned wanted_events, struct view *views, struct error *error);

/* Makes the operand that names a method, which comes first or last, the selection's subject. */
bool query_split_method(struct query *query, struct name_list *inputs, struct error *error);

/* Opens all operands but the one that names a method, and finds that. */
bool query_open_method(struct query *query, struct view *view, const bool **is_method,
                       struct error *error);

#endif
