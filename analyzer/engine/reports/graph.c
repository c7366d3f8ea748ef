#include "analyzer/engine/reports/graph.h"

/* The tree's first level holds the methods, and its second their callees. */
enum {
    METHOD_DEPTH = 1,
    CALL_DEPTH = 2
};

struct builder {
    struct tree tree;
    struct namer namer;
    const struct call_tree_options *options;
    bool *is_focus; /* by name */
};

static void count_once(struct tree *tree, uint32_t id, const struct tally *tally)
{
    struct node *node = &tree->nodes.items[id];
    if (node->visit != tree->visits) {
        node->visit = tree->visits;
        tally_add(node->total, tally);
    }
}

static void add_frame(struct builder *builder, struct stack stack, size_t index, bool has_call,
                      const struct tally *tally)
{
    struct tree *tree = &builder->tree;
    uint32_t method =
        tree_child(tree, ROOT_NODE, namer_frame(&builder->namer, stack.frames[index]));
    count_once(tree, method, tally);
    if (index == 0) {
        tally_add(tree->nodes.items[method].self, tally);
    } else if (has_call) {
        uint32_t callee = namer_frame(&builder->namer, stack.frames[index - 1]);
        count_once(tree, tree_child(tree, method, callee), tally);
    }
}

static void add_stack(struct builder *builder, struct stack stack, const struct tally *tally)
{
    const struct model *model = builder->namer.view->model;
    size_t reach = builder->options->max_depth ? builder->options->max_depth : stack.depth;
    size_t next = 0; /* the frames below this one are done */
    builder->tree.visits++;
    for (size_t focus = 0; focus < stack.depth; focus++) {
        if (!builder->options->walk.start[model_frame_at(model, stack.frames[focus])->function]) {
            continue;
        }
        builder->is_focus[namer_frame(&builder->namer, stack.frames[focus])] = true;
        count_once(&builder->tree, ROOT_NODE, tally);
        size_t lowest = focus > reach ? focus - reach : 0;
        for (next = next > lowest ? next : lowest;
             next < stack.depth && next - lowest <= focus - lowest + reach; next++) {
            add_frame(builder, stack, next, next > lowest, tally);
        }
    }
}

/* The row of the method in the table of nodes, which it joins if it is not there yet. */
static double row_of(struct builder *builder, uint32_t name, struct table *nodes, uint32_t *rows)
{
    struct tree *tree = &builder->tree;
    if (!rows[name] && nodes) {
        const struct node *node = &tree->nodes.items[tree_child(tree, ROOT_NODE, name)];
        table_row(nodes, 0);
        table_text(nodes, tree_name(tree, node));
        table_number(nodes, node->total->value);
        table_number(nodes, node->self->value);
        table_number(nodes, percent_of(node->total->value, tree->nodes.items->total->value));
        table_number(nodes, builder->is_focus[name]);
        rows[name] = (uint32_t)nodes->depths.count;
    }
    return (double)rows[name] - 1;
}

static void fill_tables(struct builder *builder, struct graph graph)
{
    struct tree *tree = &builder->tree;
    double whole = tree->nodes.items->total->value;
    for (size_t id = 0; id < tree->nodes.count; id++) {
        struct node *node = &tree->nodes.items[id];
        node->weight = node->depth == CALL_DEPTH ? node->total->value : 0;
    }
    struct call_tree_options limits = {.limit = builder->options->limit};
    double least =
        call_tree_cut(tree, &limits, whole * builder->options->walk.min_share).min_weight;
    uint32_t *rows = ARENA_NEW(&tree->arena, uint32_t, tree->names.keys.count);
    for (size_t id = 1; rows && id < tree->nodes.count; id++) {
        struct node node = tree->nodes.items[id];
        if (node.depth == METHOD_DEPTH && builder->is_focus[node.name]) {
            row_of(builder, node.name, graph.nodes, rows);
        } else if (node.depth == CALL_DEPTH && node.weight >= least) {
            struct node caller = tree->nodes.items[node.parent];
            table_row(graph.edges, 0);
            table_text(graph.edges, tree_name(tree, &caller));
            table_text(graph.edges, tree_name(tree, &node));
            table_number(graph.edges, node.weight);
            table_number(graph.edges, percent_of(node.weight, whole));
            table_number(graph.edges, row_of(builder, caller.name, graph.nodes, rows));
            table_number(graph.edges, row_of(builder, node.name, graph.nodes, rows));
        }
    }
}

static struct graph start_tables(enum unit unit, struct result *result)
{
    const struct column node_columns[] = {
        [NODE_NAME] = {"name", "METHOD", UNIT_NAME, 0},
        [NODE_TOTAL] = {"total", "TOTAL", unit, 0},
        [NODE_SELF] = {"self", "SELF", unit, 0},
        [NODE_PERCENT] = {"total_percent", "%", UNIT_PERCENT, 0},
        [NODE_IS_FOCUS] = {"focus", NULL, UNIT_BOOLEAN, 0},
    };
    const struct column edge_columns[] = {
        [EDGE_CALLER] = {"caller", "CALLER", UNIT_NAME, 0},
        [EDGE_CALLEE] = {"callee", "CALLEE", UNIT_NAME, 0},
        [EDGE_TOTAL] = {"total", "TOTAL", unit, 0},
        [EDGE_PERCENT] = {"total_percent", "%", UNIT_PERCENT, 0},
        [EDGE_CALLER_ROW] = {NULL, NULL, UNIT_ID, 0},
        [EDGE_CALLEE_ROW] = {NULL, NULL, UNIT_ID, 0},
    };
    struct graph graph;
    graph.nodes = result_table(result, TABLE_ROWS, "nodes", NULL);
    graph.edges = result_table(result, TABLE_ROWS, "edges", NULL);
    table_columns(graph.nodes, node_columns, COUNT_OF(node_columns));
    table_columns(graph.edges, edge_columns, COUNT_OF(edge_columns));
    result->main_table = graph.edges;
    return graph;
}

struct graph graph_tables(const struct view *view, const struct call_tree_options *options,
                          struct result *result)
{
    const struct model *model = view->model;
    struct graph graph = start_tables(metric_unit(model, view->metric), result);
    struct builder builder = {.options = options};
    struct tree *tree = &builder.tree;
    tree_start(tree);
    builder.is_focus = ARENA_NEW(&tree->arena, bool, model->frames.keys.count + 1);
    const struct tally *tallies = tally_stacks(view, &tree->arena);
    if (namer_start(&builder.namer, view, options->walk.dimension, &tree->names, &tree->arena)) {
        for (uint32_t id = 0; id < model->stacks.keys.count; id++) {
            if (tallies[id].value > 0) {
                add_stack(&builder, view_stack(view, id), &tallies[id]);
            }
        }
        fill_tables(&builder, graph);
    }
    if (tree->nodes.count == 1) {
        result_note(result, "No selected sample has that method.");
    }
    result->arena.failed |= tree->arena.failed;
    tree_release(tree);
    return graph;
}
