/* Grouping, against sums that are made one sample at a time. */
#include "analyzer/engine/stats/tree.h"
#include "tests/unit/engine/simulation.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 500,
    METHODS = 600,
    SAMPLES = 400000, /* more pairs of the two than there is room for bundles */
    NAME_SIZE = 16,
};

static int64_t truth[THREADS][METHODS];

static void add_samples(struct simulation *run)
{
    uint32_t contexts[THREADS];
    uint32_t stacks[METHODS];
    char name[NAME_SIZE];
    for (int i = 0; i < THREADS; i++) {
        snprintf(name, sizeof name, "%d", i);
        struct thread thread = {.name = model_string(run->model, name), .is_java = true};
        contexts[i] =
            model_simple_context(run->model, model_thread(run->model, i + 1, thread), 0, 0);
    }
    for (int i = 0; i < METHODS; i++) {
        snprintf(name, sizeof name, "%d", i);
        stacks[i] = simulation_stack(run, name);
    }
    for (int i = 0; i < SAMPLES; i++) {
        long thread = nrand48(run->seed) % THREADS;
        long method = nrand48(run->seed) % METHODS;
        struct event event = {i, 1 + nrand48(run->seed) % 100, .stack = stacks[method],
                              .context = contexts[thread]};
        model_add_event(run->model, EVENT_CPU, event);
        truth[thread][method] += event.value;
    }
}

static void assert_ranked(const struct tree *tree, const struct node *parent, double min_weight)
{
    const struct node *last_ranked = tree_child_at(tree, parent, 0);
    for (size_t rank = 1; rank < parent->child_count; rank++) {
        const struct node *node = tree_child_at(tree, parent, rank);
        assert_true(node->weight <= last_ranked->weight);
        last_ranked = last_ranked->weight >= min_weight ? node : last_ranked;
    }
}

static void every_pair_gets_its_sum_and_its_rank(void **state)
{
    (void)state;
    const double min_weight = 250;
    const struct grouping grouping = {{&BY_THREAD, &BY_METHOD}, 2, .levels_with_totals = 2};
    struct simulation run = simulation_start(1, 1);
    add_samples(&run);
    struct view view = simulation_view(&run, METRIC_CPU);
    struct tree tree;
    assert_true(tree_start(&tree) && tree_add_groups(&tree, &view, SIDE_BEFORE, &grouping));
    double sum = 0;
    for (struct node *node = tree.nodes.items; node < tree.nodes.items + tree.nodes.count; node++) {
        node->weight = node->self->value;
        if (node->depth == 2) {
            long thread = strtol(tree_name(&tree, &tree.nodes.items[node->parent]), NULL, 10);
            long method = strtol(tree_name(&tree, node), NULL, 10);
            assert_int_equal(node->self->value, truth[thread][method]);
            assert_int_equal(node->total->value, truth[thread][method]);
            sum += node->self->value;
        }
    }
    assert_int_equal(sum, tally_view(&view).value);
    assert_true(tree_sort(&tree, min_weight));
    for (size_t id = 0; id < tree.nodes.count; id++) {
        assert_ranked(&tree, &tree.nodes.items[id], min_weight);
    }
    tree_release(&tree);
    simulation_release(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_gets_its_sum_and_its_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
