/* Turns the ids in references into numbers of objects. */
#include "analyzer/heap/column.h"
#include "analyzer/heap/hprof/draft.h"

#include <stdlib.h>

/* Moves the items out of a growing array, which is left empty. */
#define MOVE_ITEMS(destination, array)                                                             \
    do {                                                                                           \
        (destination) = (array)->items;                                                            \
        (array)->items = NULL;                                                                     \
    } while (0)

/* Returns the last mirror. Mirrors come first in a dump, so link_edges need not test the rest. */
static uint32_t link_loaders(struct draft *draft)
{
    struct heap_dump *dump = draft->dump;
    uint32_t last_mirror = 0;
    for (size_t i = HPROF_TYPE_COUNT; i < dump->classes.count; i++) {
        uint64_t id = draft->classes.items[i].loader_id;
        dump->classes.items[i].loader = id ? hprof_addresses_find(&draft->addresses, id) : NO_ID;
        last_mirror = dump->classes.items[i].mirror;
    }
    return last_mirror;
}

/*
 * The numbers take the place of the ids, in the same memory. Left out are references to objects
 * that the dump lacks, and those to classes that are roots anyway.
 */
static void link_edges(struct draft *draft, uint32_t last_mirror, struct progress *progress)
{
    struct heap_dump *dump = draft->dump;
    struct heap_graph *graph = &dump->graph;
    char *targets = (char *)draft->target_ids.items;
    uint32_t kept = 0;
    for (uint32_t object = 0; object < graph->object_count; object++) {
        uint32_t edge = graph->first_edge[object];
        graph->first_edge[object] = kept;
        for (; edge < graph->first_edge[object + 1]; edge++) {
            const uint64_t *id = &draft->target_ids.items[edge];
            hprof_addresses_prefetch(&draft->addresses, id, draft->target_ids.count - edge);
            uint32_t target = hprof_addresses_find(&draft->addresses, *id);
            if (target != NO_ID && !(target <= last_mirror && heap_is_mirror(dump, target) &&
                                     heap_is_permanent(dump, heap_class_of(dump, target)))) {
                memcpy(targets + (size_t)kept * sizeof target, &target, sizeof target);
                dump->edge_field[kept++] = dump->edge_field[edge];
            }
        }
        if (object % HEAP_PROGRESS_STRIDE == 0) {
            progress_update(progress, object);
        }
    }
    graph->first_edge[graph->object_count] = kept;
    graph->first_edge[graph->object_count + 1] = kept;
}

static void link_weak_edges(struct draft *draft)
{
    struct heap_weak_edge *edges = draft->dump->weak_edges.items;
    for (size_t i = 0; i < draft->dump->weak_edges.count; i++) {
        edges[i].target = hprof_addresses_find(&draft->addresses, draft->referent_ids.items[i]);
    }
}

bool draft_link(struct draft *draft, struct progress *progress)
{
    struct heap_dump *dump = draft->dump;
    uint32_t edge_count = (uint32_t)draft->target_ids.count;
    /* The root's start, and its end. */
    if (!ARRAY_APPEND(&draft->first_edge, edge_count) || !ARRAY_APPEND(&draft->first_edge, 0)) {
        return false;
    }
    dump->graph.object_count = (uint32_t)draft->ids.count;
    MOVE_ITEMS(dump->graph.words, &draft->lengths);
    MOVE_ITEMS(dump->graph.first_edge, &draft->first_edge);
    MOVE_ITEMS(dump->class_of, &draft->class_of);
    MOVE_ITEMS(dump->edge_field, &draft->edge_fields);

    link_edges(draft, link_loaders(draft), progress);
    link_weak_edges(draft);
    void *targets;
    MOVE_ITEMS(targets, &draft->target_ids);
    dump->graph.targets = targets;
    return true;
}
