#include "analyzer/heap/dominators.h"
#include "base/interner.h"
#include "tests/unit/heap/random_graph.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    GRAPH_COUNT = 3000,
    QUEUE_LENGTH = 1000000,
};

static bool is_in_subtree(const struct heap_dominators *tree, uint32_t node, uint32_t top)
{
    while (node != NO_ID && node != top) {
        node = tree->parent[node];
    }
    return node == top && tree->parent[top] != NO_ID;
}

static void agrees_with_removing_each_object(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < GRAPH_COUNT; seed++) {
        struct random_graph random;
        random_graph_make(&random, seed);
        const struct heap_graph *graph = &random.graph;
        struct heap_dominators tree;
        assert_true(heap_dominators_find(&tree, graph, NULL));
        for (uint32_t object = 0; object < graph->object_count; object++) {
            bool is_lost[MAX_NODES];
            naive_dominated(graph, object, is_lost);
            uint64_t retained = 0;
            for (uint32_t other = 0; other < graph->object_count; other++) {
                assert_int_equal(is_in_subtree(&tree, other, object), is_lost[other]);
                retained += is_lost[other] ? heap_graph_size(graph, other) : 0;
            }
            assert_int_equal(tree.retained[object], retained);
        }
        heap_dominators_release(&tree);
    }
}

/* A linked queue whose items are also in an array. Recursion or a quadratic step would not end. */
static void handles_a_long_queue_of_shared_items(void **state)
{
    (void)state;
    uint32_t array = 2 * QUEUE_LENGTH; /* links come first, then items */
    struct heap_graph graph = {
        .object_count = array + 1,
        .words = test_malloc((array + 1) * sizeof(uint32_t)),
        .first_edge = test_malloc((array + 3) * sizeof(uint32_t)),
        .targets = test_malloc((3 * QUEUE_LENGTH + 2) * sizeof(uint32_t)),
    };
    uint32_t edge = 0;
    for (uint32_t node = 0; node <= array; node++) {
        graph.words[node] = 1;
        graph.first_edge[node] = edge;
        if (node < QUEUE_LENGTH) {
            graph.targets[edge++] = QUEUE_LENGTH + node;
            graph.targets[edge++] = (node + 1) % QUEUE_LENGTH;
        }
    }
    for (uint32_t item = QUEUE_LENGTH; item < array; item++) {
        graph.targets[edge++] = item;
    }
    graph.first_edge[array + 1] = edge;
    graph.targets[edge++] = 0;
    graph.targets[edge++] = array;
    graph.first_edge[array + 2] = edge;

    struct heap_dominators tree;
    assert_true(heap_dominators_find(&tree, &graph, NULL));
    assert_int_equal(tree.retained[0], QUEUE_LENGTH * HEAP_WORD_BYTES);
    assert_int_equal(tree.retained[array], HEAP_WORD_BYTES);
    assert_int_equal(tree.parent[array - 1], graph.object_count);
    heap_dominators_release(&tree);
    test_free(graph.words);
    test_free(graph.first_edge);
    test_free(graph.targets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_removing_each_object),
        cmocka_unit_test(handles_a_long_queue_of_shared_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
