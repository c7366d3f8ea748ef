#include "tests/unit/heap/random_graph.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORDS = 50,
    NEAR = 4,
};

uint32_t random_below(unsigned *seed, uint32_t bound)
{
    return (uint32_t)((uint64_t)rand_r(seed) * bound / ((uint64_t)RAND_MAX + 1));
}

void random_graph_make(struct random_graph *random, unsigned seed)
{
    uint32_t count = 1 + random_below(&seed, MAX_NODES - 1);
    uint32_t most_edges = 1 + random_below(&seed, MAX_EDGES_PER_NODE);
    uint32_t far_percent = random_below(&seed, 100);
    uint32_t edge = 0;
    for (uint32_t node = 0; node <= count; node++) {
        random->words[node] = 1 + random_below(&seed, MAX_WORDS);
        random->first_edge[node] = edge;
        bool is_leaf = node < count && random_below(&seed, 8) == 0;
        for (uint32_t left = is_leaf ? 0 : 1 + random_below(&seed, most_edges); left > 0; left--) {
            bool is_far = random_below(&seed, 100) < far_percent;
            uint32_t near = node + random_below(&seed, NEAR);
            random->targets[edge++] = is_far || near >= count ? random_below(&seed, count) : near;
        }
    }
    random->first_edge[count + 1] = edge;
    random->graph = (struct heap_graph){count, random->words, random->first_edge, random->targets};
}

void naive_reach(const struct heap_graph *graph, uint32_t start, const bool *is_blocked,
                 bool is_reached[MAX_NODES])
{
    memset(is_reached, 0, MAX_NODES * sizeof *is_reached);
    is_reached[start] = true;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t node = 0; node <= graph->object_count; node++) {
            for (uint32_t edge = graph->first_edge[node];
                 is_reached[node] && edge < graph->first_edge[node + 1]; edge++) {
                uint32_t target = graph->targets[edge];
                if (!is_reached[target] && !is_blocked[target]) {
                    is_reached[target] = has_grown = true;
                }
            }
        }
    }
}

void naive_dominated(const struct heap_graph *graph, uint32_t object, bool is_lost[MAX_NODES])
{
    bool is_blocked[MAX_NODES] = {0};
    bool remains[MAX_NODES];
    naive_reach(graph, graph->object_count, is_blocked, is_lost);
    is_blocked[object] = true;
    naive_reach(graph, graph->object_count, is_blocked, remains);
    for (uint32_t node = 0; node < MAX_NODES; node++) {
        is_lost[node] &= !remains[node];
    }
}
