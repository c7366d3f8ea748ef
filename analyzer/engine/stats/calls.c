/* Fills a tree with call paths, one level at a time, so that small branches are never built. */
#include "analyzer/engine/stats/tree.h"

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

static size_t start_paths(struct tree *tree, const struct view *view, enum side side,
                          const struct call_walk *walk, struct path *paths)
{
    const struct tally *tallies = tally_stacks(view, &tree->arena);
    size_t count = 0;
    for (uint32_t id = 0; tallies && id < view->model->stacks.keys.count; id++) {
        if (tallies[id].value > 0) {
            struct stack stack = from_start(view->model, view_stack(view, id), walk);
            tally_add(&tree->nodes.items[ROOT_NODE].total[side], &tallies[id]);
            paths[count] =
                (struct path){stack.frames, (uint32_t)stack.depth, ROOT_NODE, &tallies[id], side};
            count += stack.depth > 0;
        }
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

static bool is_worth_expanding(const struct node *node, const double *least)
{
    return node->total[SIDE_BEFORE].value > least[SIDE_BEFORE] ||
           node->total[SIDE_AFTER].value > least[SIDE_AFTER];
}

bool tree_add_calls(struct tree *tree, const struct view *views, size_t view_count,
                    const struct call_walk *walk)
{
    struct namer namers[SIDE_COUNT];
    size_t room = 0;
    for (size_t side = 0; side < view_count; side++) {
        namer_start(&namers[side], &views[side], walk->dimension, &tree->names, &tree->arena);
        room += views[side].model->stacks.keys.count;
    }
    struct path *paths = ARENA_NEW(&tree->arena, struct path, room);
    size_t count = 0;
    for (size_t side = 0; side < view_count && !tree->arena.failed; side++) {
        count += start_paths(tree, &views[side], (enum side)side, walk, paths + count);
    }
    double least[SIDE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        least[paths[i].side] += paths[i].tally->value * walk->min_share;
    }
    while (count > 0 && !tree->arena.failed) {
        for (size_t i = 0; i < count; i++) {
            step(tree, &paths[i], &namers[paths[i].side], walk->is_inverted);
        }
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            if (paths[i].remaining &&
                is_worth_expanding(&tree->nodes.items[paths[i].node], least)) {
                paths[kept++] = paths[i];
            }
        }
        count = kept;
    }
    for (size_t side = 0; side < view_count; side++) {
        tree_note_frames(tree, &namers[side]);
    }
    return !tree->arena.failed;
}
