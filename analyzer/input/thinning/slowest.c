#include "analyzer/input/thinning/slowest.h"

#include <stdlib.h>

enum {
    MAX_SLOWEST = 4000,
    /* A model that is thinned in one go is cut into stretches of this many records. */
    STRETCH_RECORDS = 65536
};

/* Lets the request take the place of a quicker one of its name, or else takes a new place for it.
 * Returns whether the name had a place. There is room for one more. */
static bool compete(struct slowest *slowest, const struct model *model,
                    struct keyed_request request)
{
    uint32_t name = context_label(model_context_at(model, request.record.context), KEY_REQUEST);
    uint32_t place = key_index_value(&slowest->by_name, name);
    if (place == NO_POSITION) {
        slowest->failed |=
            !key_index_set_value(&slowest->by_name, name, (uint32_t)slowest->requests.count);
        slowest->requests.items[slowest->requests.count++] = request;
    } else if (request.record.length_ns > slowest->requests.items[place].record.length_ns) {
        slowest->requests.items[place] = request;
    }
    return place != NO_POSITION;
}

static void list_keys(struct slowest *slowest, size_t first)
{
    for (size_t i = first; i < slowest->requests.count; i++) {
        slowest->failed |=
            key_index_add(&slowest->keys, slowest->requests.items[i].key) == NO_POSITION;
    }
}

void slowest_add(struct slowest *slowest, const struct model *model, size_t first,
                 const uint64_t *keys)
{
    size_t known = slowest->requests.count;
    size_t seen = 0;
    for (size_t i = first; i < model->records[RECORD_REQUEST].count && !slowest->failed; i++) {
        const struct record *record = &model->records[RECORD_REQUEST].items[i];
        if (!model_has_samples_of(model, record)) {
            continue;
        }
        if (seen++ % STRETCH_RECORDS == 0 || model->thinned.is_thinned) {
            key_index_clear(&slowest->by_name);
        }
        slowest->failed = !ARRAY_RESERVE(&slowest->requests, slowest->requests.count + 1);
        if (!slowest->failed) {
            compete(slowest, model, (struct keyed_request){*record, keys[record->request]});
        }
    }
    list_keys(slowest, known);
    if (slowest->requests.count > MAX_SLOWEST &&
        slowest->requests.count > slowest->count_after_halving * 3 / 2) {
        slowest_halve(slowest, model);
    }
}

void slowest_halve(struct slowest *slowest, const struct model *model)
{
    size_t count = slowest->requests.count;
    slowest->requests.count = 0;
    key_index_clear(&slowest->by_name);
    for (size_t i = 0; i < count; i++) {
        struct keyed_request request = slowest->requests.items[i];
        if (compete(slowest, model, request)) {
            uint32_t name =
                context_label(model_context_at(model, request.record.context), KEY_REQUEST);
            slowest->failed |= !key_index_set_value(&slowest->by_name, name, NO_POSITION);
        }
    }
    slowest->count_after_halving = slowest->requests.count;
    key_index_clear(&slowest->keys);
    list_keys(slowest, 0);
}

void slowest_release(struct slowest *slowest)
{
    free(slowest->requests.items);
    key_index_release(&slowest->keys);
    key_index_release(&slowest->by_name);
}
