#include "analyzer/engine/stats/tree.h"

#include <stdlib.h>
#include <string.h>

bool tree_start(struct tree *tree)
{
    *tree = (struct tree){0};
    tree->arena.failed =
        interner_add(&tree->names, "", 0) == NO_ID || !ARRAY_APPEND(&tree->nodes, (struct node){0});
    return !tree->arena.failed;
}

void tree_release(struct tree *tree)
{
    free(tree->nodes.items);
    free(tree->frames.items);
    key_index_release(&tree->keys);
    interner_release(&tree->names);
    arena_release(&tree->arena);
}

static uint32_t add_child(struct tree *tree, uint32_t parent, uint32_t name)
{
    if (!ARRAY_RESERVE(&tree->nodes, tree->nodes.count + 1) ||
        key_index_add(&tree->keys, key_of_pair(parent, name)) == NO_POSITION) {
        tree->arena.failed = true;
        return ROOT_NODE;
    }
    struct node *nodes = tree->nodes.items;
    nodes[tree->nodes.count] =
        (struct node){.parent = parent, .name = name, .depth = nodes[parent].depth + 1};
    nodes[parent].child_count++;
    return (uint32_t)tree->nodes.count++;
}

uint32_t tree_find_child(const struct tree *tree, uint32_t parent, uint32_t name)
{
    uint32_t position = key_index_find(&tree->keys, key_of_pair(parent, name));
    return position == NO_POSITION ? ROOT_NODE : position + 1;
}

uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t name)
{
    uint32_t id = tree_find_child(tree, parent, name);
    return id == ROOT_NODE ? add_child(tree, parent, name) : id;
}

const char *tree_name(const struct tree *tree, const struct node *node)
{
    return tree->names.keys.items[node->name].bytes;
}

void tree_note_frames(struct tree *tree, const struct namer *namer)
{
    while (!tree->arena.failed && tree->frames.count < tree->names.keys.count) {
        tree->arena.failed = !ARRAY_APPEND(&tree->frames, (struct frame_reference){0});
    }
    if (tree->arena.failed || !namer->dimension->of_frame) {
        return;
    }
    const struct model *model = namer->view->model;
    for (uint32_t frame = 0; frame < model->frames.keys.count; frame++) {
        if (namer->known[frame]) {
            tree->frames.items[namer->known[frame] - 1] = (struct frame_reference){model, frame};
        }
    }
}

struct frame_reference tree_frame(const struct tree *tree, const struct node *node)
{
    return node->name < tree->frames.count ? tree->frames.items[node->name]
                                           : (struct frame_reference){0};
}

struct ranking {
    uint32_t node;
    double weight;
    const char *name;
};

static int compare_rankings(const void *left_pointer, const void *right_pointer)
{
    const struct ranking *left = left_pointer;
    const struct ranking *right = right_pointer;
    int order = COMPARE(right->weight, left->weight);
    return order ? order : strcmp(left->name, right->name);
}

static void swap_rankings(struct ranking *left, struct ranking *right)
{
    struct ranking kept = *left;
    *left = *right;
    *right = kept;
}

static void rank_siblings(struct ranking *siblings, size_t count, double min_weight)
{
    size_t heavy = 0;
    for (size_t i = 0; i < count; i++) {
        if (siblings[i].weight >= min_weight) {
            swap_rankings(&siblings[heavy++], &siblings[i]);
        }
    }
    array_sort(siblings, heavy, sizeof *siblings, compare_rankings);
    for (size_t i = heavy + 1; i < count; i++) {
        if (compare_rankings(&siblings[i], &siblings[heavy]) < 0) {
            swap_rankings(&siblings[heavy], &siblings[i]);
        }
    }
}

bool tree_sort(struct tree *tree, double min_weight)
{
    struct node *nodes = tree->nodes.items;
    struct ranking *rankings = ARENA_NEW(&tree->arena, struct ranking, tree->nodes.count);
    tree->order = ARENA_NEW(&tree->arena, uint32_t, tree->nodes.count);
    if (tree->arena.failed) {
        return false;
    }
    /* Each node's children fill its stretch of the order from the end. */
    uint32_t end = 0;
    for (size_t id = 0; id < tree->nodes.count; id++) {
        end += nodes[id].child_count;
        nodes[id].first_child = end;
    }
    for (uint32_t id = end; id > ROOT_NODE; id--) {
        struct node *node = &nodes[id];
        rank_siblings(rankings + node->first_child, node->child_count, min_weight);
        rankings[--nodes[node->parent].first_child] =
            (struct ranking){id, node->weight, tree_name(tree, node)};
    }
    rank_siblings(rankings, nodes[ROOT_NODE].child_count, min_weight);
    for (size_t i = 0; i < end; i++) {
        tree->order[i] = rankings[i].node;
    }
    return true;
}

const struct node *tree_child_at(const struct tree *tree, const struct node *node, size_t rank)
{
    bool exists = node && rank < node->child_count;
    return exists ? &tree->nodes.items[tree->order[node->first_child + rank]] : NULL;
}
