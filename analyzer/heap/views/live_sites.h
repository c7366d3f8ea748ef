/* Takes from a recording what heap_holders needs to say where a holder's objects came from. */
#ifndef ANALYZER_HEAP_VIEWS_LIVE_SITES_H
#define ANALYZER_HEAP_VIEWS_LIVE_SITES_H

#include "analyzer/engine/select/view.h"
#include "analyzer/heap/views/views.h"

/*
 * Sets the sites of `options` from the live heap at the end of the view's window. A site is the
 * nearest line of the user's own code. They belong to `arena` and the view's model. False if memory
 * ran out.
 */
bool heap_live_sites(const struct view *view, struct heap_options *options, struct arena *arena);

#endif
