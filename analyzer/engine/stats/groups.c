/* Fills a tree with one level for each dimension. */
#include "analyzer/engine/stats/bundles.h"
#include "analyzer/engine/stats/tree.h"

#include <stdlib.h>

/* The samples of one stack under one node. */
struct branch {
    uint32_t stack;
    uint32_t node;
    uint32_t previous; /* the same node's branch before this one, + 1 */
    struct tally tally;
};

/* Totals are added once for each branch and not for each sample, as that walks the whole stack. */
struct totals {
    ARRAY(struct branch) branches;
    uint32_t *first_branches;       /* by stack, + 1; most stacks have no other */
    struct key_index keys;          /* of the other branches: node and stack */
    ARRAY(uint32_t) other_branches; /* by the position of the key, + 1 */
    ARRAY(uint32_t) last_branches;  /* by node, + 1 */
};

/* The place that holds the branch + 1, or 0 if it is new. NULL if memory ran out. */
static uint32_t *find_branch(struct totals *totals, uint32_t node, uint32_t stack)
{
    uint32_t *first = &totals->first_branches[stack];
    if (*first == 0 || totals->branches.items[*first - 1].node == node) {
        return first;
    }
    uint32_t position = key_index_add(&totals->keys, key_of_pair(node, stack));
    bool is_there = position < totals->other_branches.count ||
                    (position != NO_POSITION && ARRAY_APPEND(&totals->other_branches, 0));
    return is_there ? &totals->other_branches.items[position] : NULL;
}

static bool remember(struct totals *totals, uint32_t node, uint32_t stack,
                     const struct tally *tally)
{
    uint32_t *known = find_branch(totals, node, stack);
    if (known && *known != 0) {
        tally_add(&totals->branches.items[*known - 1].tally, tally);
        return true;
    }
    while (totals->last_branches.count <= node) {
        if (!ARRAY_APPEND(&totals->last_branches, 0)) {
            return false;
        }
    }
    struct branch branch = {stack, node, totals->last_branches.items[node], *tally};
    if (!known || !ARRAY_APPEND(&totals->branches, branch)) {
        return false;
    }
    *known = totals->last_branches.items[node] = (uint32_t)totals->branches.count;
    return true;
}

struct grouper {
    struct tree *tree;
    enum side side;
    const struct grouping *grouping;
    struct namer namers[MAX_LEVELS];
    bool has_totals[MAX_LEVELS];
    struct totals totals;
};

/* Caches a frame's last lookup: the parent node plus one (0 for none), and the child found. */
struct shortcut {
    uint32_t parent;
    uint32_t child;
};

static uint32_t child_for(struct grouper *grouper, uint32_t parent, uint32_t frame)
{
    struct tree *tree = grouper->tree;
    uint32_t name = namer_frame(&grouper->namers[tree->nodes.items[parent].depth], frame);
    return grouper->grouping->min_share > 0 ? tree_find_child(tree, parent, name)
                                            : tree_child(tree, parent, name);
}

/* A name that occurs twice in a stack, as in recursion, is counted once. */
static void add_total(struct grouper *grouper, uint32_t parent, struct branch branch,
                      struct shortcut *shortcuts)
{
    struct tree *tree = grouper->tree;
    struct stack stack = view_stack(grouper->namers->view, branch.stack);
    uint32_t visit = ++tree->visits;
    tree->nodes.items[ROOT_NODE].visit = visit; /* stands for a child that is missing */
    for (size_t i = 0; i < stack.depth; i++) {
        uint32_t frame = stack.frames[i];
        if (shortcuts[frame].parent != parent + 1) {
            shortcuts[frame] = (struct shortcut){parent + 1, child_for(grouper, parent, frame)};
        }
        struct node *node = &tree->nodes.items[shortcuts[frame].child];
        if (node->visit != visit) {
            node->visit = visit;
            tally_add(&node->total[grouper->side], &branch.tally);
        }
    }
}

/* By node. NULL if memory ran out. */
static const bool *find_shown_parents(const struct grouper *grouper)
{
    struct tree *tree = grouper->tree;
    const struct node *nodes = tree->nodes.items;
    /* Subtracts 1 to be safe: a query adds less than that to a weight to break ties. */
    double min_self =
        nodes[ROOT_NODE].total[grouper->side].value * grouper->grouping->min_share - 1;
    bool *shows_a_child = ARENA_NEW(&tree->arena, bool, tree->nodes.count);
    for (size_t id = 1; shows_a_child && id < tree->nodes.count; id++) {
        shows_a_child[nodes[id].parent] |= nodes[id].self[grouper->side].value >= min_self;
    }
    return shows_a_child;
}

static void add_totals(struct grouper *grouper)
{
    const struct totals *totals = &grouper->totals;
    struct arena *arena = &grouper->tree->arena;
    size_t frame_count = grouper->namers->view->model->frames.keys.count;
    struct shortcut *shortcuts = ARENA_NEW(arena, struct shortcut, frame_count);
    const bool *shows_a_child = find_shown_parents(grouper);
    for (uint32_t node = 0; !arena->failed && node < totals->last_branches.count; node++) {
        uint32_t next = shows_a_child[node] ? totals->last_branches.items[node] : 0;
        while (next != 0) {
            struct branch branch = totals->branches.items[next - 1];
            add_total(grouper, node, branch, shortcuts);
            next = branch.previous;
        }
    }
}

static void add_sample(struct grouper *grouper, const struct sample *sample,
                       const struct tally *tally)
{
    struct tree *tree = grouper->tree;
    uint32_t id = ROOT_NODE;
    tally_add(&tree->nodes.items[id].total[grouper->side], tally);
    for (size_t level = 0; level < grouper->grouping->level_count; level++) {
        uint32_t parent = id;
        id = tree_child(tree, id, namer_sample(&grouper->namers[level], sample));
        tally_add(&tree->nodes.items[id].self[grouper->side], tally);
        if (grouper->has_totals[level]) {
            tree->arena.failed |= !remember(&grouper->totals, parent, sample->stack, tally);
        } else {
            tally_add(&tree->nodes.items[id].total[grouper->side], tally);
        }
    }
}

static void add_in_bundles(struct grouper *grouper, struct cursor cursor)
{
    if (grouper->tree->arena.failed) {
        return;
    }
    struct bundles bundles;
    bundles_start(&bundles, grouper->namers, grouper->grouping->level_count);
    while (bundles_fill(&bundles, &cursor)) {
        for (size_t i = 0; i < bundles.sums.count && !grouper->tree->arena.failed; i++) {
            const struct bundle *bundle = &bundles.sums.items[i];
            if (bundle->tally.value > 0) {
                struct sample sample = bundle_sample(bundle, &cursor);
                add_sample(grouper, &sample, &bundle->tally);
            }
        }
    }
    bundles_release(&bundles);
}

bool tree_add_groups(struct tree *tree, const struct view *view, enum side side,
                     const struct grouping *grouping)
{
    struct grouper grouper = {tree, side, grouping,
                              .namers = {{.view = view, .arena = &tree->arena}}};
    for (size_t level = 0; level < grouping->level_count; level++) {
        const struct dimension *dimension = grouping->levels[level];
        namer_start(&grouper.namers[level], view, dimension, &tree->names, &tree->arena);
        grouper.has_totals[level] =
            level < grouping->levels_with_totals && dimension_names_frames(dimension, view->metric);
    }
    struct totals *totals = &grouper.totals;
    totals->first_branches = ARENA_NEW(&tree->arena, uint32_t, view->model->stacks.keys.count);
    add_in_bundles(&grouper, view_cursor(view));
    add_totals(&grouper);
    /* From the last level, so that the frames of the rows themselves win over their origins'. */
    for (size_t level = grouping->level_count; level-- > 0;) {
        tree_note_frames(tree, &grouper.namers[level]);
    }
    key_index_release(&totals->keys);
    free(totals->branches.items);
    free(totals->other_branches.items);
    free(totals->last_branches.items);
    return !tree->arena.failed;
}

bool tree_of_groups(struct tree *tree, const struct view *view,
                    const struct dimension *const *levels, size_t level_count)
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
    return tree_sort(tree, 0);
}
