/* Searched and opened call trees of random programs, against trees that are built whole. */
#include "analyzer/engine/reports/call_tree.h"
#include "tests/unit/engine/simulation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN_SHARE 0.02

enum {
    SEEDS = 40,
    METHODS = 60,
    STACKS = 300,
    MAX_DEPTH = 8,
    NAME_SIZE = 16,
};

static struct view random_program(struct simulation *run)
{
    uint32_t frames[METHODS];
    for (int i = 0; i < METHODS; i++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "m%d;", i);
        frames[i] = model_stack_at(run->model, simulation_stack(run, name)).frames[0];
    }
    for (int i = 0; i < STACKS; i++) {
        uint32_t stack[MAX_DEPTH];
        size_t depth = 1 + (size_t)nrand48(run->seed) % MAX_DEPTH;
        for (size_t j = 0; j < depth; j++) {
            long choices = nrand48(run->seed) % 3 ? 2 : METHODS; /* so that paths share nodes */
            stack[j] = frames[nrand48(run->seed) % choices];
        }
        struct event event = {i, 1 + nrand48(run->seed) % 100,
                              .stack = model_stack(run->model, stack, depth)};
        model_add_event(run->model, EVENT_CPU, event);
    }
    return simulation_view(run, METRIC_CPU);
}

static const struct tree_row *rows_of(struct tree *tree, const struct view *view,
                                      struct call_walk walk, size_t *count)
{
    assert_true(call_tree_build(tree, view, &walk));
    struct tree_cut cut = {MIN_SHARE * tree->nodes.items->total->value,
                           .unfolding = walk.unfolding};
    return tree_rows(tree, cut, count);
}

/* Returns the rows' count. */
static size_t assert_as_if_whole(const struct view *view, struct call_walk walk)
{
    struct tree pruned;
    struct tree whole;
    size_t count;
    size_t expected_count;
    const struct tree_row *rows = rows_of(&pruned, view, walk, &count);
    walk.min_share = 0;
    const struct tree_row *expected = rows_of(&whole, view, walk, &expected_count);
    assert_int_equal(count, expected_count);
    double sum = 0;
    bool is_found = !walk.unfolding.search;
    for (size_t i = 0; i < count; i++) {
        const char *name = tree_name(&pruned, rows[i].node);
        assert_string_equal(name, tree_name(&whole, expected[i].node));
        assert_int_equal(rows[i].folded_count, expected[i].folded_count);
        assert_int_equal(rows[i].total->value, expected[i].total->value);
        sum += rows[i].folded_count ? rows[i].total->value : rows[i].self->value;
        is_found |= unfolding_finds(&walk.unfolding, name);
    }
    assert_true(is_found);
    assert_int_equal(sum, tally_view(view).value);
    tree_release(&pruned);
    tree_release(&whole);
    return count;
}

static void unfolded_rows_are_right_and_add_up(void **state)
{
    (void)state;
    char root[NAME_SIZE];
    char child[NAME_SIZE];
    snprintf(root, sizeof root, "%u", ROOT_PATH_KEY);
    snprintf(child, sizeof child, "%u", path_key(ROOT_PATH_KEY, "m0;"));
    const char *const keys[] = {child, root};
    const struct unfolding wishes[] = {
        {.search = "M4"}, {.open = {keys, 1}}, {.open = {keys, 2}}, {"m5", {keys, 2}}};
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        struct simulation run = simulation_start(seed, 1);
        struct view view = random_program(&run);
        struct call_walk walk = {&BY_METHOD, .is_inverted = seed % 2, .min_share = MIN_SHARE};
        size_t folded_count = assert_as_if_whole(&view, walk);
        for (size_t i = 0; i < COUNT_OF(wishes); i++) {
            walk.unfolding = wishes[i];
            assert_true(assert_as_if_whole(&view, walk) > folded_count);
        }
        simulation_release(&run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unfolded_rows_are_right_and_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
