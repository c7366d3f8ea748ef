#include "analyzer/engine/stats/divisor.h"

#include "analyzer/engine/select/endpoints.h"

struct divisor divisor_of_requests(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    struct endpoints endpoints = view_endpoints(view, arena);
    double *by_name = ARENA_NEW(arena, double, model->strings.keys.count);
    struct divisor divisor = {0, by_name, model};
    for (size_t i = 0; by_name && i < endpoints.count; i++) {
        const struct request_sum *endpoint = &endpoints.items[i];
        by_name[context_label(model_context_at(model, endpoint->context), KEY_REQUEST)] =
            endpoint->count;
        divisor.all += endpoint->count;
    }
    return divisor;
}

double divisor_for(const struct divisor *divisor, const struct tree *tree, const struct node *node,
                   const struct dimension *const *levels, size_t level_count)
{
    while (divisor->by_name && level_count > 0 && node->depth > 0) {
        if (node->depth <= level_count && levels[node->depth - 1] == &BY_REQUEST) {
            uint32_t name = model_find_string(divisor->model, tree_name(tree, node));
            if (name != NO_ID && divisor->by_name[name] > 0) {
                return divisor->by_name[name];
            }
        }
        node = &tree->nodes.items[node->parent];
    }
    return divisor->all > 0 ? divisor->all : 1;
}
