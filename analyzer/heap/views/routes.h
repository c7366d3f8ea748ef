/*
 * A route is a path from a holder without the identity of the objects on it, so that all values of
 * a map have the same one. Links between objects of one class, as in a list, are left out.
 */
#ifndef ANALYZER_HEAP_VIEWS_ROUTES_H
#define ANALYZER_HEAP_VIEWS_ROUTES_H

#include "analyzer/heap/heap.h"

/* Starts zeroed but for `heap`. Routes are worked out when first asked for, and then remembered. */
struct heap_routes {
    const struct heap *heap;
    uint32_t *route_plus_one; /* by object */
    struct interner steps;
    ARRAY(uint32_t) pending;
};

/* The route to a reachable object, numbered from 0; NO_ID if memory ran out. */
uint32_t heap_route_to(struct heap_routes *routes, uint32_t object);

/* The holder that a route starts from. */
uint32_t heap_route_holder(const struct heap_routes *routes, uint32_t route);

/* "Cache.ENTRIES -> HashMap.table -> HashMap$Node[]", for a route that ends at `object`. */
const char *heap_route_text(const struct heap_routes *routes, uint32_t route, uint32_t object,
                            struct arena *arena);

void heap_routes_release(struct heap_routes *routes);

#endif
