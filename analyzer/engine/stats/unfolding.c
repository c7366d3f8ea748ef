#include "analyzer/engine/stats/unfolding.h"

#include "analyzer/engine/stats/tree.h"

#include <stdlib.h>
#include <string.h>

#define FNV_PRIME 16777619U

/* A short text is in most rows of a large tree, so only the heaviest matches are brought out. */
enum {
    MAX_MATCHES = 300
};

uint32_t path_key(uint32_t parent_key, const char *name)
{
    uint32_t key = (parent_key ^ '\n') * FNV_PRIME;
    for (; *name; name++) {
        key = (key ^ (unsigned char)*name) * FNV_PRIME;
    }
    return key;
}

bool unfolding_opens(const struct unfolding *unfolding, uint32_t key)
{
    for (size_t i = 0; i < unfolding->open.count; i++) {
        if (strtoul(unfolding->open.items[i], NULL, 10) == key) {
            return true;
        }
    }
    return false;
}

bool unfolding_finds(const struct unfolding *unfolding, const char *name)
{
    return unfolding->search && strcasestr(name, unfolding->search);
}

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

const bool *unfolding_keeps(const struct unfolding *unfolding, struct tree *tree, double min_weight,
                            size_t max_depth)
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
