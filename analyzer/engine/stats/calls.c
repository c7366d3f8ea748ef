/* Fills a tree with call paths, one level at a time, so that small branches are never built. */
#include "analyzer/engine/stats/tree.h"

#include <stdlib.h>

/* A stack on its way down the tree. */
struct path {
    const uint32_t *frames; /* those that are still to come, leaf first */
    uint32_t remaining;
    uint32_t node;
    const struct tally *tally;
    enum side side;
    bool is_searched;
    uint32_t wanted_steps; /* to get one level past the frame that the search found */
};

struct tally *tally_stacks(const struct view *view, struct arena *arena)
{
    struct tally *tallies = ARENA_NEW(arena, struct tally, view->model->stacks.keys.count);
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); tallies && cursor_next(&cursor, &sample);) {
        struct tally tally = tally_of(&cursor, &sample);
        tally_add(&tallies[sample.stack], &tally);
    }
    return tallies;
}

struct stack call_walk_start(const struct model *model, struct stack stack,
                             const struct call_walk *walk)
{
    while (walk->start && stack.depth > 0 &&
           !walk->start[model_frame_at(model, stack.frames[0])->function]) {
        stack.frames++;
        stack.depth = walk->starts_at_leaf_only ? 0 : stack.depth - 1;
    }
    return stack;
}

/* The samples of one stack, under one name of the first level if there is one. */
struct origin {
    uint32_t node;
    uint32_t stack;
    enum side side;
    struct tally tally;
};

typedef ARRAY(struct origin) origin_list;

static void gather_stacks(struct tree *tree, const struct view *view, enum side side,
                          origin_list *origins)
{
    const struct tally *tallies = tally_stacks(view, &tree->arena);
    for (uint32_t id = 0; tallies && id < view->model->stacks.keys.count; id++) {
        if (tallies[id].value > 0) {
            tree->arena.failed |=
                !ARRAY_APPEND(origins, (struct origin){ROOT_NODE, id, side, tallies[id]});
        }
    }
}

static void gather_groups(struct tree *tree, const struct view *view, enum side side,
                          const struct dimension *dimension, origin_list *origins)
{
    struct namer namer;
    namer_start(&namer, view, dimension, &tree->names, &tree->arena);
    struct key_index keys = {0};
    size_t first = origins->count;
    struct sample sample;
    for (struct cursor cursor = view_cursor(view);
         !tree->arena.failed && cursor_next(&cursor, &sample);) {
        uint32_t node = tree_child(tree, ROOT_NODE, namer_sample(&namer, &sample));
        uint32_t position = key_index_add(&keys, key_of_pair(node, sample.stack));
        struct tally tally = tally_of(&cursor, &sample);
        if (position < origins->count - first) {
            tally_add(&origins->items[first + position].tally, &tally);
        } else if (position == NO_POSITION ||
                   !ARRAY_APPEND(origins, (struct origin){node, sample.stack, side, tally})) {
            tree->arena.failed = true;
        }
    }
    key_index_release(&keys);
}

static size_t start_paths(struct tree *tree, const struct view *views, const origin_list *origins,
                          const struct call_walk *walk, struct path *paths)
{
    size_t count = 0;
    for (size_t i = 0; i < origins->count; i++) {
        const struct origin *origin = &origins->items[i];
        const struct view *view = &views[origin->side];
        struct stack stack = call_walk_start(view->model, view_stack(view, origin->stack), walk);
        tally_add(&tree->nodes.items[ROOT_NODE].total[origin->side], &origin->tally);
        if (stack.depth > 0 && origin->node != ROOT_NODE) {
            tally_add(&tree->nodes.items[origin->node].total[origin->side], &origin->tally);
        }
        paths[count] = (struct path){stack.frames, (uint32_t)stack.depth, origin->node,
                                     &origin->tally, .side = origin->side};
        count += stack.depth > 0;
    }
    return count;
}

static void step(struct tree *tree, struct path *path, struct namer *namer, bool is_inverted)
{
    path->remaining--;
    uint32_t frame = is_inverted ? *path->frames++ : path->frames[path->remaining];
    path->node = tree_child(tree, path->node, namer_frame(namer, frame));
    struct node *node = &tree->nodes.items[path->node];
    tally_add(&node->total[path->side], path->tally);
    if (path->remaining == 0) {
        tally_add(&node->self[path->side], path->tally);
    }
}

static bool is_worth_expanding(const struct node *node, const double *min_totals, double share)
{
    return node->total[SIDE_BEFORE].value > share * min_totals[SIDE_BEFORE] ||
           node->total[SIDE_AFTER].value > share * min_totals[SIDE_AFTER];
}

/* What the walk's unfolding asks of a node. */
struct wish {
    uint32_t key;
    bool is_open;
    bool is_expanded;
    double share; /* of the least totals, that holds for it and below it */
};

struct wishes {
    const struct call_walk *walk;
    ARRAY(struct wish) by_node;
    ARRAY(bool) is_found; /* by name */
};

static void wish_for_new_nodes(struct wishes *wishes, struct tree *tree, const double *min_totals)
{
    for (size_t id = wishes->by_node.count; id < tree->nodes.count && !tree->arena.failed; id++) {
        const struct node *node = &tree->nodes.items[id];
        struct wish wish = {ROOT_PATH_KEY, .share = 1};
        if (id != ROOT_NODE) {
            struct wish parent = wishes->by_node.items[node->parent];
            wish.key = path_key(parent.key, tree_name(tree, node));
            wish.share = parent.share * (parent.is_open ? UNFOLDED_SHARE : 1);
            wish.is_expanded = parent.is_open || is_worth_expanding(node, min_totals, wish.share);
        }
        wish.is_open = unfolding_opens(&wishes->walk->unfolding, wish.key);
        tree->arena.failed |= !ARRAY_APPEND(&wishes->by_node, wish);
    }
}

static bool is_found(struct wishes *wishes, struct tree *tree, uint32_t name)
{
    while (wishes->is_found.count <= name && !tree->arena.failed) {
        const char *text = tree->names.keys.items[wishes->is_found.count].bytes;
        tree->arena.failed |=
            !ARRAY_APPEND(&wishes->is_found, unfolding_finds(&wishes->walk->unfolding, text));
    }
    return !tree->arena.failed && wishes->is_found.items[name];
}

/* The steps that take the path one level past its first match from here on; 0 without one. */
static uint32_t steps_past_match(struct wishes *wishes, struct tree *tree, struct path path,
                                 struct namer *namer)
{
    uint32_t name = tree->nodes.items[path.node].name;
    uint32_t steps = 0;
    for (; !is_found(wishes, tree, name); steps++) {
        if (steps == path.remaining) {
            return 0;
        }
        name = namer_frame(
            namer, path.frames[wishes->walk->is_inverted ? steps : path.remaining - 1 - steps]);
    }
    return steps + 1;
}

/* A node is expanded for all of its paths or for none, so that its children add up to it. */
static void grant_wishes(struct wishes *wishes, struct tree *tree, struct path *paths, size_t count,
                         struct namer *namers, const double *min_totals)
{
    wish_for_new_nodes(wishes, tree, min_totals);
    for (size_t i = 0; i < count && wishes->walk->unfolding.search && !tree->arena.failed; i++) {
        struct path *path = &paths[i];
        if (!path->is_searched &&
            !is_worth_expanding(&tree->nodes.items[path->node], min_totals, 1)) {
            path->is_searched = true;
            path->wanted_steps = steps_past_match(wishes, tree, *path, &namers[path->side]);
        }
        wishes->by_node.items[path->node].is_expanded |= path->wanted_steps > 0;
        path->wanted_steps -= path->wanted_steps > 0;
    }
}

bool tree_add_calls(struct tree *tree, const struct view *views, size_t view_count,
                    const struct call_walk *walk)
{
    struct namer namers[SIDE_COUNT];
    origin_list origins = {0};
    for (size_t side = 0; side < view_count; side++) {
        namer_start(&namers[side], &views[side], walk->dimension, &tree->names, &tree->arena);
        if (walk->first_level) {
            gather_groups(tree, &views[side], (enum side)side, walk->first_level, &origins);
        } else {
            gather_stacks(tree, &views[side], (enum side)side, &origins);
        }
    }
    struct path *paths = ARENA_NEW(&tree->arena, struct path, origins.count);
    size_t count = tree->arena.failed ? 0 : start_paths(tree, views, &origins, walk, paths);
    double min_totals[SIDE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        min_totals[paths[i].side] += paths[i].tally->value * walk->min_share;
    }
    struct wishes wishes = {.walk = walk};
    bool has_wishes = !unfolding_is_empty(&walk->unfolding);
    while (count > 0 && !tree->arena.failed) {
        for (size_t i = 0; i < count; i++) {
            step(tree, &paths[i], &namers[paths[i].side], walk->is_inverted);
        }
        if (has_wishes) {
            grant_wishes(&wishes, tree, paths, count, namers, min_totals);
        }
        size_t kept = 0;
        for (size_t i = 0; i < count && !tree->arena.failed; i++) {
            uint32_t node = paths[i].node;
            if (paths[i].remaining &&
                (has_wishes ? wishes.by_node.items[node].is_expanded
                            : is_worth_expanding(&tree->nodes.items[node], min_totals, 1))) {
                paths[kept++] = paths[i];
            }
        }
        count = kept;
    }
    for (size_t side = 0; side < view_count; side++) {
        tree_note_frames(tree, &namers[side]);
    }
    free(wishes.by_node.items);
    free(wishes.is_found.items);
    free(origins.items);
    return !tree->arena.failed;
}
