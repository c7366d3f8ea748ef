#include "analyzer/engine/reports/questions/flame_tiers.h"

#include "analyzer/engine/reports/top.h"

static struct tier_sums *sum_stacks(const struct view *view, struct arena *arena)
{
    uint32_t labels[TIER_COUNT];
    for (int tier = 0; tier < TIER_COUNT; tier++) {
        labels[tier] = model_find_string(view->model, tier_name(tier));
    }
    struct tier_sums *sums = ARENA_NEW(arena, struct tier_sums, view->model->stacks.keys.count);
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); sums && cursor_next(&cursor, &sample);) {
        uint32_t label = context_label(sample.context, KEY_TIER);
        int tier = TIER_COUNT - 1;
        while (tier > TIER_UNKNOWN && labels[tier] != label) {
            tier--;
        }
        sums[sample.stack].amounts[tier] += sample.value;
    }
    return sums;
}

static double known_amount(const struct tier_sums *sums)
{
    double amount = 0;
    for (int tier = TIER_UNKNOWN + 1; tier < TIER_COUNT; tier++) {
        amount += sums->amounts[tier];
    }
    return amount;
}

static void add_sums(struct tier_sums *sums, const struct tier_sums *more)
{
    for (int tier = 0; tier < TIER_COUNT; tier++) {
        sums->amounts[tier] += more->amounts[tier];
    }
}

const struct tier_sums *flame_tiers(struct tree *tree, const struct view *view,
                                    const struct call_walk *walk, struct result *result)
{
    struct tier_sums *nodes = ARENA_NEW(&tree->arena, struct tier_sums, tree->nodes.count);
    const struct tier_sums *stacks = sum_stacks(view, &tree->arena);
    struct namer namer;
    if (!namer_start(&namer, view, walk->dimension, &tree->names, &tree->arena)) {
        return NULL;
    }
    for (uint32_t id = 0; id < view->model->stacks.keys.count; id++) {
        add_sums(&nodes[ROOT_NODE], &stacks[id]);
        struct stack stack = call_walk_start(view->model, view_stack(view, id), walk);
        size_t depth = known_amount(&stacks[id]) > 0 ? stack.depth : 0;
        uint32_t node = ROOT_NODE;
        for (size_t i = 0; i < depth; i++) {
            uint32_t frame = stack.frames[walk->is_inverted ? i : depth - 1 - i];
            node = tree_find_child(tree, node, namer_frame(&namer, frame));
            if (node == ROOT_NODE) {
                break;
            }
            add_sums(&nodes[node], &stacks[id]);
        }
    }
    if (tree->nodes.count > 1) {
        note_tiers(known_amount(nodes) > 0, nodes->amounts[TIER_COMPILED] > 0, result);
    }
    return nodes;
}
