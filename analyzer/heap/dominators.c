/*
 * Lengauer and Tarjan's algorithm, with path compression and without recursion. The simpler
 * semi-NCA algorithm is quadratic on a common heap: a linked queue whose items are also in a map.
 *
 * A "vertex" is a reachable node's number in depth-first order; the root is vertex 0.
 */
#include "analyzer/heap/dominators.h"

#include "analyzer/heap/column.h"

#include <stdlib.h>

/* A reference to a vertex from a later one. */
struct late_edge {
    uint32_t source;
    uint32_t next; /* to the same vertex */
};

/* Arrays are by vertex. Two of them change their job, which saves 8 bytes an object. */
struct search {
    const struct heap_graph *graph;
    struct progress *progress;
    uint32_t count;
    uint32_t *node;
    uint32_t *ancestor; /* the parent, until paths are compressed */
    uint32_t *semi;     /* the semi-dominator */
    uint32_t *first_late_edge;
    struct late_edge *late_edges;
    uint32_t late_edge_count;
    union {
        uint32_t *vertex_of; /* by node, while numbering */
        /*
         * For a finished vertex, the one with the least semi-dominator on the path to its
         * ancestor. For another, the first vertex that it is the semi-dominator of.
         */
        uint32_t *best;
    };
    union {
        uint32_t *next_edge; /* while numbering */
        uint32_t *dominator; /* until that is known, the next vertex with the same semi-dominator */
    };
};

static uint32_t add_vertex(struct search *search, uint32_t node, uint32_t parent)
{
    uint32_t vertex = search->count++;
    search->vertex_of[node] = vertex;
    search->node[vertex] = node;
    search->ancestor[vertex] = parent;
    search->semi[vertex] = parent;
    search->first_late_edge[vertex] = NO_ID;
    search->next_edge[vertex] = search->graph->first_edge[node];
    if (vertex % HEAP_PROGRESS_STRIDE == 0) {
        progress_update(search->progress, vertex / 2);
    }
    return vertex;
}

/* An edge from an earlier vertex bounds the semi-dominator at once, and need not be kept. */
static void note_edge(struct search *search, uint32_t source, uint32_t target)
{
    if (source < search->semi[target]) {
        search->semi[target] = source;
    } else if (source > target) {
        search->late_edges[search->late_edge_count] =
            (struct late_edge){source, search->first_late_edge[target]};
        search->first_late_edge[target] = search->late_edge_count++;
    }
}

static void number_vertices(struct search *search)
{
    const struct heap_graph *graph = search->graph;
    heap_column_clear(search->vertex_of, (size_t)graph->object_count + 1);
    uint32_t vertex = add_vertex(search, graph->object_count, NO_ID);
    while (vertex != NO_ID) {
        uint32_t end = graph->first_edge[search->node[vertex] + 1];
        if (search->next_edge[vertex] == end) {
            vertex = search->ancestor[vertex];
            continue;
        }
        const uint32_t *targets = &graph->targets[search->next_edge[vertex]];
        if (end - search->next_edge[vertex]++ > 2 * HEAP_PREFETCH_STEP) { /* in a large array */
            __builtin_prefetch(&graph->first_edge[targets[(size_t)2 * HEAP_PREFETCH_STEP]]);
            __builtin_prefetch(&graph->targets[graph->first_edge[targets[HEAP_PREFETCH_STEP]]]);
            __builtin_prefetch(&search->vertex_of[targets[HEAP_PREFETCH_STEP]]);
        }
        uint32_t target = targets[0];
        if (search->vertex_of[target] == NO_ID) {
            vertex = add_vertex(search, target, vertex);
        } else {
            note_edge(search, vertex, search->vertex_of[target]);
        }
    }
}

/*
 * The vertex with the least semi-dominator among `vertex` and its ancestors after `current`. The
 * way up reverses the links, so that the way down needs no stack.
 */
static uint32_t least_on_path(struct search *search, uint32_t vertex, uint32_t current)
{
    uint32_t below = NO_ID;
    while (search->ancestor[vertex] > current) {
        uint32_t above = search->ancestor[vertex];
        search->ancestor[vertex] = below;
        below = vertex;
        vertex = above;
    }
    while (below != NO_ID) {
        uint32_t next = search->ancestor[below];
        search->ancestor[below] = search->ancestor[vertex];
        if (search->semi[search->best[vertex]] < search->semi[search->best[below]]) {
            search->best[below] = search->best[vertex];
        }
        vertex = below;
        below = next;
    }
    return search->best[vertex];
}

/* Gives each vertex that waits for `current` its dominator, or a vertex with the same one. */
static void settle_waiting(struct search *search, uint32_t current)
{
    uint32_t vertex = search->best[current];
    while (vertex != NO_ID) {
        uint32_t next = search->dominator[vertex];
        uint32_t least = least_on_path(search, vertex, current);
        search->dominator[vertex] = search->semi[least] < current ? least : current;
        vertex = next;
    }
}

static void find_semi_dominator(struct search *search, uint32_t current)
{
    uint32_t semi = search->semi[current];
    for (uint32_t next = search->first_late_edge[current]; next != NO_ID;) {
        struct late_edge edge = search->late_edges[next];
        next = edge.next;
        __builtin_prefetch(&search->best[edge.source]);
        __builtin_prefetch(&search->semi[edge.source]);
        if (next != NO_ID) {
            __builtin_prefetch(&search->late_edges[next]);
        }
        uint32_t least = least_on_path(search, edge.source, current);
        if (search->semi[least] < semi) {
            semi = search->semi[least];
        }
    }
    search->semi[current] = semi;
    search->best[current] = current;
    if (semi == search->ancestor[current]) {
        search->dominator[current] = semi;
    } else {
        search->dominator[current] = search->best[semi];
        search->best[semi] = current;
    }
}

static void find_dominators(struct search *search)
{
    heap_column_clear(search->best, search->count);
    for (uint32_t vertex = search->count - 1; vertex > 0; vertex--) {
        settle_waiting(search, vertex);
        find_semi_dominator(search, vertex);
        if (vertex % HEAP_PROGRESS_STRIDE == 0) {
            progress_update(search->progress, search->count - vertex / 2);
        }
    }
    settle_waiting(search, 0);
    for (uint32_t vertex = 1; vertex < search->count; vertex++) {
        if (search->dominator[vertex] != search->semi[vertex]) {
            search->dominator[vertex] = search->dominator[search->dominator[vertex]];
        }
    }
}

/* Moves the result out of `search`, and turns vertices back into nodes. */
static void take_tree(struct heap_dominators *tree, struct search *search)
{
    tree->reachable_count = search->count;
    tree->order = search->node;
    tree->parent = search->best;
    heap_column_clear(tree->parent, (size_t)search->graph->object_count + 1);
    for (uint32_t vertex = 1; vertex < search->count; vertex++) {
        tree->parent[search->node[vertex]] = search->node[search->dominator[vertex]];
    }
    search->node = NULL;
    search->best = NULL;
}

static bool find_tree(struct heap_dominators *tree, const struct heap_graph *graph,
                      struct progress *progress)
{
    size_t nodes = (size_t)graph->object_count + 1;
    struct search search = {
        .graph = graph,
        .progress = progress,
        .node = heap_column_allocate(nodes, sizeof(uint32_t)),
        .ancestor = heap_column_allocate(nodes, sizeof(uint32_t)),
        .semi = heap_column_allocate(nodes, sizeof(uint32_t)),
        .first_late_edge = heap_column_allocate(nodes, sizeof(uint32_t)),
        /* Only the part that gets used takes up memory. */
        .late_edges = heap_column_allocate(graph->first_edge[nodes], sizeof(struct late_edge)),
        .vertex_of = heap_column_allocate(nodes, sizeof(uint32_t)),
        .next_edge = heap_column_allocate(nodes, sizeof(uint32_t)),
    };
    bool allocated = search.node && search.ancestor && search.semi && search.first_late_edge &&
                     search.late_edges && search.vertex_of && search.next_edge;
    if (allocated) {
        number_vertices(&search);
        find_dominators(&search);
        take_tree(tree, &search);
    }
    free(search.node);
    free(search.ancestor);
    free(search.semi);
    free(search.first_late_edge);
    free(search.late_edges);
    free(search.best);
    free(search.dominator);
    return allocated;
}

static bool sum_retained(struct heap_dominators *tree, const struct heap_graph *graph)
{
    tree->retained = heap_column_allocate((size_t)graph->object_count + 1, sizeof(uint64_t));
    if (tree->retained == NULL) {
        return false;
    }
    for (uint32_t i = tree->reachable_count - 1; i > 0; i--) {
        uint32_t object = tree->order[i];
        tree->retained[object] += heap_graph_size(graph, object);
        tree->retained[tree->parent[object]] += tree->retained[object];
    }
    return true;
}

bool heap_dominators_find(struct heap_dominators *tree, const struct heap_graph *graph,
                          struct progress *progress)
{
    *tree = (struct heap_dominators){0};
    return find_tree(tree, graph, progress) && sum_retained(tree, graph);
}

void heap_dominators_release(struct heap_dominators *tree)
{
    free(tree->order);
    free(tree->parent);
    free(tree->retained);
    *tree = (struct heap_dominators){0};
}
