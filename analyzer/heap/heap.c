#include "analyzer/heap/heap.h"

#include "analyzer/heap/column.h"
#include "analyzer/heap/hprof/read.h"

#include <stdlib.h>

struct weak_search {
    struct heap *heap;
    bool *is_seen;
    uint32_t *stack;
    size_t depth;
};

static void visit(struct weak_search *search, uint32_t object)
{
    struct heap *heap = search->heap;
    if (object != NO_ID && !heap_is_reachable(heap, object) && !search->is_seen[object]) {
        search->is_seen[object] = true;
        search->stack[search->depth++] = object;
        heap->weakly_held_bytes += heap_graph_size(&heap->dump.graph, object);
    }
}

static void search_weakly_held(struct weak_search *search)
{
    const struct heap_dump *dump = &search->heap->dump;
    for (size_t i = 0; i < dump->weak_edges.count; i++) {
        if (heap_is_reachable(search->heap, dump->weak_edges.items[i].source)) {
            visit(search, dump->weak_edges.items[i].target);
        }
    }
    while (search->depth > 0) {
        uint32_t object = search->stack[--search->depth];
        visit(search, heap_referent(dump, object));
        for (uint32_t edge = dump->graph.first_edge[object];
             edge < dump->graph.first_edge[object + 1]; edge++) {
            visit(search, dump->graph.targets[edge]);
        }
    }
}

static bool sum_up(struct heap *heap)
{
    const struct heap_graph *graph = &heap->dump.graph;
    for (uint32_t object = 0; object < graph->object_count; object++) {
        heap->total_bytes += heap_graph_size(graph, object);
    }
    heap->reachable_bytes = heap->tree.retained[graph->object_count];

    struct weak_search search = {
        .heap = heap,
        .is_seen = heap_column_allocate(graph->object_count, sizeof(bool)),
        .stack = heap_column_allocate(graph->object_count, sizeof(uint32_t)),
    };
    bool has_memory = search.is_seen && search.stack;
    if (has_memory) {
        search_weakly_held(&search);
    }
    free(search.is_seen);
    free(search.stack);
    return has_memory;
}

bool heap_load(struct heap *heap, struct source *source, struct error *error)
{
    *heap = (struct heap){0};
    if (!hprof_read(&heap->dump, source, error)) {
        return error_name_file(error, source_path(source));
    }
    const struct heap_graph *graph = &heap->dump.graph;
    struct progress progress = progress_start("Finding dominators", graph->object_count);
    bool has_memory = heap_dominators_find(&heap->tree, graph, &progress) && sum_up(heap);
    progress_finish(&progress);

    progress = progress_start("Naming holders", graph->object_count);
    has_memory =
        has_memory && heap_ownership_find(&heap->ownership, &heap->dump, &heap->tree, &progress);
    progress_finish(&progress);
    return has_memory || error_out_of_memory(error) || error_name_file(error, source_path(source));
}

void heap_release(struct heap *heap)
{
    heap_ownership_release(&heap->ownership);
    heap_dominators_release(&heap->tree);
    heap_dump_release(&heap->dump);
}
