#include "analyzer/heap/views/routes.h"

#include <stdlib.h>

/* A longer route keeps its start and its last step. */
#define MAX_STEPS 24

/* The last step of a route. */
struct step {
    uint32_t previous; /* the route up to here; NO_ID at the start */
    uint32_t holder;
    uint32_t owner; /* name: the class that the step leaves; at the start, a root's place */
    uint32_t field; /* name */
    uint32_t depth; /* MAX_STEPS + 1 if steps before it are left out */
};

static const struct step *step_at(const struct heap_routes *routes, uint32_t route)
{
    return routes->steps.keys.items[route].bytes;
}

static uint32_t start_at(struct heap_routes *routes, uint32_t object)
{
    const struct heap *heap = routes->heap;
    uint32_t previous = heap->ownership.previous[object];
    struct step step = {NO_ID, heap->ownership.holder[object], NO_ID, NO_ID, 0};
    if (previous != NO_ID) {
        step.owner = heap->dump.roots.items[previous - heap->dump.graph.object_count].place;
    }
    return interner_add(&routes->steps, &step, sizeof step);
}

static uint32_t field_between(const struct heap_dump *dump, uint32_t source, uint32_t target)
{
    uint32_t edge = dump->graph.first_edge[source];
    /* An array's elements all have the same name, which spares a search through them. */
    if (*heap_edge_text(dump, source, edge) == '\0') {
        return heap_edge_name(dump, source, edge);
    }
    while (dump->graph.targets[edge] != target) {
        edge++;
    }
    return heap_edge_name(dump, source, edge);
}

static uint32_t extend(struct heap_routes *routes, uint32_t route, uint32_t target)
{
    const struct heap_dump *dump = &routes->heap->dump;
    uint32_t source = routes->heap->ownership.previous[target];
    if (dump->class_of[source] == dump->class_of[target]) {
        return route;
    }
    const struct step *last = step_at(routes, route);
    bool is_cut = last->depth >= MAX_STEPS;
    struct step step = {
        .previous = is_cut ? last->previous : route,
        .holder = last->holder,
        .owner = heap_class_of(dump, source)->name,
        .field = field_between(dump, source, target),
        .depth = is_cut ? MAX_STEPS + 1 : last->depth + 1,
    };
    return interner_add(&routes->steps, &step, sizeof step);
}

uint32_t heap_route_to(struct heap_routes *routes, uint32_t object)
{
    uint32_t object_count = routes->heap->dump.graph.object_count;
    const uint32_t *previous = routes->heap->ownership.previous;
    if (routes->route_plus_one == NULL &&
        (routes->route_plus_one = calloc(object_count, sizeof(uint32_t))) == NULL) {
        return NO_ID;
    }
    routes->pending.count = 0;
    for (; routes->route_plus_one[object] == 0 && previous[object] < object_count;
         object = previous[object]) {
        if (!ARRAY_APPEND(&routes->pending, object)) {
            return NO_ID;
        }
    }
    if (routes->route_plus_one[object] == 0) {
        routes->route_plus_one[object] = start_at(routes, object) + 1;
    }
    uint32_t route = routes->route_plus_one[object] - 1;
    while (routes->pending.count > 0 && route != NO_ID) {
        object = routes->pending.items[--routes->pending.count];
        route = extend(routes, route, object);
        routes->route_plus_one[object] = route + 1;
    }
    return route;
}

uint32_t heap_route_holder(const struct heap_routes *routes, uint32_t route)
{
    return step_at(routes, route)->holder;
}

const char *heap_route_text(const struct heap_routes *routes, uint32_t route, uint32_t object,
                            struct arena *arena)
{
    const struct heap_dump *dump = &routes->heap->dump;
    const char *text = heap_short_name(heap_text(dump, heap_class_of(dump, object)->name));
    if (heap_is_mirror(dump, object)) {
        text = arena_format(arena, "%s.class", text);
    }
    const struct step *step = step_at(routes, route);
    for (; step->previous != NO_ID; step = step_at(routes, step->previous)) {
        const char *field = heap_text(dump, step->field);
        text = arena_format(arena, "%s%s%s%s -> %s", step->depth > MAX_STEPS ? "... -> " : "",
                            heap_short_name(heap_text(dump, step->owner)), *field ? "." : "", field,
                            text);
    }
    const char *holder = heap_holder_name(&routes->heap->ownership, step->holder);
    if (step->owner != NO_ID) {
        return arena_format(arena, "%s, %s -> %s", holder, heap_text(dump, step->owner), text);
    }
    return arena_format(arena, "%s -> %s", holder, text);
}

void heap_routes_release(struct heap_routes *routes)
{
    free(routes->route_plus_one);
    free(routes->pending.items);
    interner_release(&routes->steps);
}
