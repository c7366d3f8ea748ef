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

/* Drops the frames below the innermost one at which paths start. Empty if there is none. */
static struct stack from_start(const struct model *model, struct stack stack,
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
        struct stack stack = from_start(view->model, view_stack(view, origin->stack), walk);
        tally_add(&tree->nodes.items[ROOT_NODE].total[origin->side], &origin->tally);
        if (stack.depth > 0 && origin->node != ROOT_NODE) {
            tally_add(&tree->nodes.items[origin->node].total[origin->side], &origin->tally);
        }
        paths[count] = (struct path){stack.frames, (uint32_t)stack.depth, origin->node,
                                     &origin->tally, origin->side};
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

static bool is_worth_expanding(const struct node *node, const double *min_totals)
{
    return node->total[SIDE_BEFORE].value > min_totals[SIDE_BEFORE] ||
           node->total[SIDE_AFTER].value > min_totals[SIDE_AFTER];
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
    while (count > 0 && !tree->arena.failed) {
        for (size_t i = 0; i < count; i++) {
            step(tree, &paths[i], &namers[paths[i].side], walk->is_inverted);
        }
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            if (paths[i].remaining &&
                is_worth_expanding(&tree->nodes.items[paths[i].node], min_totals)) {
                paths[kept++] = paths[i];
            }
        }
        count = kept;
    }
    for (size_t side = 0; side < view_count; side++) {
        tree_note_frames(tree, &namers[side]);
    }
    free(origins.items);
    return !tree->arena.failed;
}
