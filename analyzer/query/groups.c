/* Fills a tree with one level for each dimension. */
#include "analyzer/query/tree.h"

#include <stdlib.h>

enum {
    MOST_BUNDLES = 1 << 17,
    CONTEXT_STRIDE = 40503, /* odd, and spreads the contexts over the bundles */
};

/* The samples of one stack under one node. */
struct branch {
    uint32_t parent;
    uint32_t stack;
};

/* Totals are added once for each branch and not for each sample, as that walks the whole stack. */
struct totals {
    struct tally *by_stack;   /* under the root */
    struct interner branches; /* under other nodes */
    ARRAY(struct tally) by_branch;
};

static bool remember(struct totals *totals, struct branch branch, const struct tally *tally)
{
    if (branch.parent == ROOT_NODE) {
        tally_add(&totals->by_stack[branch.stack], tally);
        return true;
    }
    uint32_t id = interner_add(&totals->branches, &branch, sizeof branch);
    if (id < totals->by_branch.count) {
        tally_add(&totals->by_branch.items[id], tally);
        return true;
    }
    return id != NO_ID && ARRAY_APPEND(&totals->by_branch, *tally);
}

/* A name that occurs twice in a stack, as in recursion, is counted once. `shortcuts` has the node
 * for each frame, and may be NULL. */
static void add_total(struct tree *tree, struct namer *namer, enum side side, struct branch branch,
                      const struct tally *tally, uint32_t *shortcuts)
{
    struct stack stack = view_stack(namer->view, branch.stack);
    uint32_t visit = ++tree->visits;
    for (size_t i = 0; i < stack.depth; i++) {
        uint32_t frame = stack.frames[i];
        uint32_t id = shortcuts ? shortcuts[frame] : ROOT_NODE;
        if (id == ROOT_NODE) {
            id = tree_child(tree, branch.parent, namer_frame(namer, frame));
        }
        if (shortcuts) {
            shortcuts[frame] = id;
        }
        struct node *node = &tree->nodes.items[id];
        if (node->visit != visit) {
            node->visit = visit;
            tally_add(&node->total[side], tally);
        }
    }
}

static void add_totals(struct tree *tree, struct namer *namers, enum side side,
                       const struct totals *totals)
{
    const struct model *model = namers[0].view->model;
    uint32_t *shortcuts = ARENA_NEW(&tree->arena, uint32_t, model->frames.keys.count);
    for (uint32_t stack = 0; stack < model->stacks.keys.count; stack++) {
        if (totals->by_stack[stack].value > 0) {
            add_total(tree, &namers[0], side, (struct branch){ROOT_NODE, stack},
                      &totals->by_stack[stack], shortcuts);
        }
    }
    for (size_t id = 0; id < totals->by_branch.count; id++) {
        const struct branch *branch = totals->branches.keys.items[id].bytes;
        add_total(tree, &namers[tree->nodes.items[branch->parent].depth], side, *branch,
                  &totals->by_branch.items[id], NULL);
    }
}

struct grouper {
    struct tree *tree;
    enum side side;
    size_t level_count;
    struct namer namers[MOST_LEVELS];
    bool has_totals[MOST_LEVELS];
    struct totals totals;
};

static void add_sample(struct grouper *grouper, const struct sample *sample,
                       const struct tally *tally)
{
    struct tree *tree = grouper->tree;
    uint32_t id = ROOT_NODE;
    tally_add(&tree->nodes.items[id].total[grouper->side], tally);
    for (size_t level = 0; level < grouper->level_count; level++) {
        struct branch branch = {id, sample->stack};
        id = tree_child(tree, id, namer_sample(&grouper->namers[level], sample));
        tally_add(&tree->nodes.items[id].self[grouper->side], tally);
        if (grouper->has_totals[level]) {
            tree->arena.failed |= !remember(&grouper->totals, branch, tally);
        } else {
            tally_add(&tree->nodes.items[id].total[grouper->side], tally);
        }
    }
}

/* Samples with the same stack and context, which have the same names but for their sizes. */
struct bundle {
    uint32_t stack;
    uint32_t context;
    size_t index; /* of one of them */
    struct tally tally;
};

static void add_bundle(struct grouper *grouper, const struct bundle *bundle)
{
    const struct model *model = grouper->namers->view->model;
    struct sample sample = {.index = bundle->index,
                            .stack = bundle->stack,
                            .context = model_context_at(model, bundle->context)};
    if (bundle->tally.value > 0) {
        add_sample(grouper, &sample, &bundle->tally);
    }
}

/* Adds alike samples up in a cache first, which spares most of them the look-ups in the tree. */
static void add_in_bundles(struct grouper *grouper, struct cursor cursor)
{
    size_t count = 1;
    while (count < MOST_BUNDLES && count < cursor.end - cursor.next) {
        count *= 2;
    }
    struct bundle *bundles = ARENA_NEW(&grouper->tree->arena, struct bundle, count);
    struct sample sample;
    while (!grouper->tree->arena.failed && cursor_next(&cursor, &sample)) {
        struct tally tally = tally_of(&cursor, &sample);
        uint32_t context = cursor.events->context[sample.index];
        struct bundle *bundle = &bundles[(sample.stack + context * CONTEXT_STRIDE) & (count - 1)];
        if (bundle->tally.value > 0 && bundle->stack == sample.stack &&
            bundle->context == context) {
            tally_add(&bundle->tally, &tally);
        } else {
            add_bundle(grouper, bundle);
            *bundle = (struct bundle){sample.stack, context, sample.index, tally};
        }
    }
    for (size_t i = 0; i < count && !grouper->tree->arena.failed; i++) {
        add_bundle(grouper, &bundles[i]);
    }
}

static void add_one_by_one(struct grouper *grouper, struct cursor cursor)
{
    struct sample sample;
    while (!grouper->tree->arena.failed && cursor_next(&cursor, &sample)) {
        struct tally tally = tally_of(&cursor, &sample);
        add_sample(grouper, &sample, &tally);
    }
}

bool tree_add_groups(struct tree *tree, const struct view *view, enum side side,
                     const struct grouping *grouping)
{
    struct grouper grouper = {tree, side, grouping->level_count, .namers = {{.view = view}}};
    bool goes_by_size = false;
    for (size_t level = 0; level < grouping->level_count; level++) {
        enum dimension dimension = grouping->levels[level];
        namer_start(&grouper.namers[level], view, dimension, &tree->names, &tree->arena);
        grouper.has_totals[level] =
            level < grouping->levels_with_totals && dimension_names_frames(dimension, view->metric);
        goes_by_size |= dimension_names_samples(dimension);
    }
    struct totals *totals = &grouper.totals;
    totals->by_stack = ARENA_NEW(&tree->arena, struct tally, view->model->stacks.keys.count);
    (goes_by_size ? add_one_by_one : add_in_bundles)(&grouper, view_cursor(view));
    if (!tree->arena.failed && grouping->level_count > 0) {
        add_totals(tree, grouper.namers, side, totals);
    }
    interner_release(&totals->branches);
    free(totals->by_branch.items);
    return !tree->arena.failed;
}

bool tree_of_groups(struct tree *tree, const struct view *view, const enum dimension *levels,
                    size_t level_count)
{
    struct grouping grouping = {.level_count = level_count};
    for (size_t i = 0; i < level_count; i++) {
        grouping.levels[i] = levels[i];
    }
    if (!tree_start(tree) || !tree_add_groups(tree, view, SIDE_BEFORE, &grouping)) {
        return false;
    }
    for (size_t id = 0; id < tree->nodes.count; id++) {
        tree->nodes.items[id].weight = tree->nodes.items[id].total->value;
    }
    return tree_sort(tree);
}
