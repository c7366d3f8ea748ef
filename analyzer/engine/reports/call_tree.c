#include "analyzer/engine/reports/call_tree.h"

#include "analyzer/engine/reports/top.h"

#include <math.h>

bool call_tree_build(struct tree *tree, const struct view *view, const struct call_walk *walk)
{
    if (!tree_start(tree) || !tree_add_calls(tree, view, 1, walk)) {
        return false;
    }
    for (size_t id = 0; id < tree->nodes.count; id++) {
        tree->nodes.items[id].weight = tree->nodes.items[id].total->value;
    }
    return tree_sort(tree, 0);
}

struct tree_cut call_tree_cut(struct tree *tree, const struct call_tree_options *options,
                              double min_weight)
{
    struct tree_cut cut = {.min_weight = min_weight,
                           .max_depth = options->max_depth,
                           .unfolding = options->walk.unfolding};
    double *weights = ARENA_NEW(&tree->arena, double, options->limit ? tree->nodes.count : 0);
    size_t count = 0;
    for (size_t id = 1; weights && options->limit && id < tree->nodes.count; id++) {
        weights[count] = tree->nodes.items[id].weight;
        count += !cut.max_depth || tree->nodes.items[id].depth <= cut.max_depth;
    }
    if (count > options->limit) {
        array_sort(weights, count, sizeof *weights, compare_doubles);
        cut.min_weight = fmax(min_weight, weights[count - options->limit]);
    }
    return cut;
}

static void add_rows(struct tree *tree, const struct view *view,
                     const struct call_tree_options *options, struct result *result)
{
    enum unit unit = metric_unit(view->model, view->metric);
    bool is_inverted = options->walk.is_inverted;
    const struct column columns[] = {
        {"total", "TOTAL", unit, 0},
        {"total_percent", "%", UNIT_PERCENT, 0},
        {is_inverted ? NULL : "self", is_inverted ? NULL : "SELF", unit, 0},
        {"samples", NULL, UNIT_COUNT, 0},
        {"name", is_inverted ? "CALLED FROM" : options->walk.dimension->title, UNIT_NAME, 0},
    };
    struct table *table = result_table(result, TABLE_TREE, "rows", NULL);
    table_columns(table, columns, COUNT_OF(columns));

    const struct node *root = &tree->nodes.items[ROOT_NODE];
    double shown = 0; /* less than the root's total, if paths start at a method */
    for (size_t rank = 0; rank < root->child_count; rank++) {
        shown += tree_child_at(tree, root, rank)->total->value;
    }
    if (shown == 0 && root->total->value > 0) {
        result_note(result, "No selected sample has that method%s.",
                    options->walk.starts_at_leaf_only ? " as its leaf; try without --self" : "");
    }
    size_t count;
    const struct tree_row *rows =
        tree_rows(tree, call_tree_cut(tree, options, shown * options->walk.min_share), &count);
    for (const struct tree_row *row = rows; row < rows + count; row++) {
        table_row(table, row->depth);
        table_number(table, row->total->value);
        table_number(table, percent_of(row->total->value, root->total->value));
        table_number(table, row->self->value);
        table_number(table, tally_samples(row->total));
        table_row_name(table, tree, row);
    }
}

void call_tree_table(const struct view *view, const struct call_tree_options *options,
                     struct result *result)
{
    struct tree tree;
    if (call_tree_build(&tree, view, &options->walk)) {
        add_rows(&tree, view, options, result);
    }
    result->arena.failed |= tree.arena.failed;
    tree_release(&tree);
}
