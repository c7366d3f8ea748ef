/* Chooses the nodes of a tree that get a row, and folds the rest. */
#include "analyzer/engine/stats/tree.h"

/* A short text is in most rows of a large tree, so only the heaviest matches are brought out. */
enum {
    MAX_MATCHES = 300
};

static void keep_opened(const struct unfolding *unfolding, struct tree *tree, double min_weight,
                        bool *keeps)
{
    struct place {
        uint32_t key;
        bool is_open;
        double min_weight; /* of its children */
    } *places = ARENA_NEW(&tree->arena, struct place, tree->nodes.count);
    if (!places) {
        return;
    }
    places[ROOT_NODE] =
        (struct place){ROOT_PATH_KEY, unfolding_opens(unfolding, ROOT_PATH_KEY), min_weight};
    for (size_t id = 1; id < tree->nodes.count; id++) {
        const struct node *node = &tree->nodes.items[id];
        const struct place *parent = &places[node->parent];
        uint32_t key = path_key(parent->key, tree_name(tree, node));
        bool is_small = node->weight < parent->min_weight;
        bool is_finer = parent->min_weight < min_weight;
        keeps[id] = node->weight > 0 && (parent->is_open || (is_finer && !is_small));
        places[id] =
            (struct place){key, unfolding_opens(unfolding, key),
                           parent->min_weight * (parent->is_open && is_small ? UNFOLDED_SHARE : 1)};
    }
}

struct match {
    double weight;
    uint32_t node;
};

static int compare_matches(const void *left_item, const void *right_item)
{
    const struct match *left = left_item;
    const struct match *right = right_item;
    int order = COMPARE(right->weight, left->weight);
    return order ? order : COMPARE(left->node, right->node);
}

/* Of the small nodes on a path, only the first that matches counts: calls are built no further. */
static void keep_matches(const struct unfolding *unfolding, struct tree *tree, double min_weight,
                         size_t max_depth, bool *keeps)
{
    bool *is_done = ARENA_NEW(&tree->arena, bool, tree->nodes.count);
    bool *is_found = ARENA_NEW(&tree->arena, bool, tree->names.keys.count);
    struct match *matches = ARENA_NEW(&tree->arena, struct match, tree->nodes.count);
    if (tree->arena.failed) {
        return;
    }
    for (size_t name = 0; name < tree->names.keys.count; name++) {
        is_found[name] = unfolding_finds(unfolding, tree->names.keys.items[name].bytes);
    }
    size_t count = 0;
    for (uint32_t id = 1; id < tree->nodes.count; id++) {
        const struct node *node = &tree->nodes.items[id];
        is_done[id] = is_done[node->parent] || (max_depth && node->depth > max_depth);
        if (is_found[node->name] && node->weight > 0 && !is_done[id]) {
            is_done[id] = node->weight < min_weight;
            matches[count++] = (struct match){node->weight, id};
        }
    }
    array_sort(matches, count, sizeof *matches, compare_matches);
    for (size_t i = 0; i < count && i < MAX_MATCHES; i++) {
        for (uint32_t id = matches[i].node; id != ROOT_NODE; id = tree->nodes.items[id].parent) {
            keeps[id] = true;
        }
    }
}

/* By node: whether it is shown although it may be small or beyond a limit. NULL if none is. */
static const bool *find_kept(const struct unfolding *unfolding, struct tree *tree,
                             double min_weight, size_t max_depth)
{
    bool *keeps =
        unfolding_is_empty(unfolding) ? NULL : ARENA_NEW(&tree->arena, bool, tree->nodes.count);
    if (keeps && unfolding->open.count > 0) {
        keep_opened(unfolding, tree, min_weight, keeps);
    }
    if (keeps && unfolding->search) {
        keep_matches(unfolding, tree, min_weight, max_depth, keeps);
    }
    return keeps;
}

static void add_to_row(struct tree_row *row, const struct node *node)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        tally_add(&row->self[side], &node->self[side]);
        tally_add(&row->total[side], &node->total[side]);
    }
}

static bool is_shown(const struct tree *tree, const struct tree_cut *cut, const bool *keeps,
                     const struct node *child, size_t rank)
{
    return (keeps && keeps[child - tree->nodes.items]) ||
           (child->weight > 0 && child->weight >= cut->min_weight &&
            (!cut->max_children || rank < cut->max_children));
}

static struct tree_row fold(const struct tree *tree, const struct tree_cut *cut, const bool *keeps,
                            const struct node *parent)
{
    struct tree_row row = {.node = parent, .depth = parent->depth};
    for (size_t rank = 0; rank < parent->child_count; rank++) {
        const struct node *child = tree_child_at(tree, parent, rank);
        if (!is_shown(tree, cut, keeps, child, rank)) {
            add_to_row(&row, child);
            row.folded_count++;
        }
    }
    return row;
}

const struct tree_row *tree_rows(struct tree *tree, struct tree_cut cut, size_t *count)
{
    /* Room for every node and a fold under it; pages that are not used cost nothing. */
    struct tree_row *rows = ARENA_NEW(&tree->arena, struct tree_row, 2 * tree->nodes.count);
    uint32_t *ranks = ARENA_NEW(&tree->arena, uint32_t, tree->nodes.count + 1); /* by depth */
    const bool *keeps = find_kept(&cut.unfolding, tree, cut.min_weight, cut.max_depth);
    *count = 0;
    for (const struct node *node = tree->nodes.items; !tree->arena.failed;) {
        size_t rank = ranks[node->depth]++;
        bool is_open = !cut.max_depth || node->depth < cut.max_depth;
        const struct node *child = is_open ? tree_child_at(tree, node, rank) : NULL;
        if (child && is_shown(tree, &cut, keeps, child, rank)) {
            rows[*count] = (struct tree_row){.node = child, .depth = node->depth};
            add_to_row(&rows[(*count)++], child);
            ranks[child->depth] = 0;
            node = child;
        }
        if (child) {
            continue;
        }
        struct tree_row rest = is_open ? fold(tree, &cut, keeps, node) : (struct tree_row){0};
        if (rest.folded_count) {
            rows[(*count)++] = rest;
        }
        if (node->depth == 0) {
            break;
        }
        node = &tree->nodes.items[node->parent];
    }
    return rows;
}
