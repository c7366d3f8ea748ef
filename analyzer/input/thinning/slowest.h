/* The requests that keep all of their own samples: the slowest of each name in each stretch of
 * time. The stretches grow with the input. */
#ifndef ANALYZER_INPUT_THINNING_SLOWEST_H
#define ANALYZER_INPUT_THINNING_SLOWEST_H

#include "analyzer/engine/model/model.h"

/* A record whose `request` is not kept up. Its key is that in the model's `request_keys`. */
struct keyed_request {
    struct record record;
    uint64_t key; /* 0 if there is no request */
};

/* Starts zeroed. */
struct slowest {
    ARRAY(struct keyed_request) requests;
    struct key_index keys;
    struct key_index by_name; /* scratch */
    size_t count_after_halving;
    bool failed;
};

/* Adds the slowest of each name among the model's records from `first` on. `keys` is by id. */
void slowest_add(struct slowest *slowest, const struct model *model, size_t first,
                 const uint64_t *keys);

/* Of each two of a name that follow each other, keeps the slower. */
void slowest_halve(struct slowest *slowest, const struct model *model);

static inline bool slowest_has(const struct slowest *slowest, uint64_t key)
{
    return key != 0 && key_index_find(&slowest->keys, key) != NO_POSITION;
}

void slowest_release(struct slowest *slowest);

#endif
