#include "analyzer/input/thinning/groups.h"

#include "analyzer/engine/model/builder.h"

#include <math.h>
#include <stdlib.h>

/* From 0 up to 1. The sequence is fixed, so that an input always gives the same answer. */
static double draw(struct groups *groups)
{
    groups->random = groups->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(groups->random >> 11) / 0x1p53;
}

static bool has_room(const struct groups *groups, const struct group *open,
                     const struct group *added)
{
    return (uint64_t)open->merged.members + added->merged.members <= groups->max_members &&
           (uint64_t)open->event.samples + added->event.samples <= UINT32_MAX &&
           open->event.value + added->event.value <= groups->max_value &&
           open->event.count + added->event.count <= MODEL_TIME_LIMIT;
}

/* Returns whether the added one now stands for the group. */
static bool merge(struct groups *groups, struct group *open, const struct group *added)
{
    open->event.value += added->event.value;
    open->event.count += added->event.count;
    open->event.samples += added->event.samples;
    open->merged.members += added->merged.members;
    for (int sum = 0; sum < SUM_KIND_COUNT; sum++) {
        open->variances[sum] += added->variances[sum];
        open->arrival_variances[sum] += added->arrival_variances[sum];
    }
    bool is_drawn = draw(groups) * (double)open->event.value < (double)added->event.value;
    if (is_drawn) {
        open->event.time_ns = added->event.time_ns;
        open->event.context = added->event.context;
        open->merged.length_ns = added->merged.length_ns;
    }
    return is_drawn;
}

void groups_add(struct groups *groups, const struct group *group,
                const struct keyed_request *request, const struct slowest *slowest)
{
    bool is_alone = request && slowest_has(slowest, request->key);
    bool may_merge = !is_alone && group->key != UNIQUE_KEY;
    uint32_t open = may_merge ? key_index_value(&groups->open, group->key) : NO_POSITION;
    if (open != NO_POSITION && has_room(groups, &groups->list.items[open], group)) {
        if (merge(groups, &groups->list.items[open], group) && request) {
            groups->requests.items[open] = *request;
        }
        return;
    }
    groups->alone_count += is_alone;
    groups->failed = groups->failed || (request && !ARRAY_APPEND(&groups->requests, *request)) ||
                     !ARRAY_APPEND(&groups->list, *group) ||
                     (may_merge && !key_index_set_value(&groups->open, group->key,
                                                        (uint32_t)groups->list.count - 1));
}

static void raise_limits(struct groups *groups)
{
    double value = 0;
    double members = 0;
    for (size_t i = 0; i < groups->list.count; i++) {
        value += (double)groups->list.items[i].event.value;
        members += groups->list.items[i].merged.members;
    }
    groups->max_members += groups->max_members / 2 + 1;
    double max_value = fmin(ceil(value / members * groups->max_members), 0x1p62);
    groups->max_value = model_clamp((int64_t)max_value);
}

void groups_fit(struct groups *groups, size_t spare_count, struct slowest *slowest,
                const struct model *model)
{
    while (groups->list.count > groups->open.count + spare_count &&
           groups->max_members <= UINT32_MAX / 2 && !groups->failed) {
        if (groups->alone_count > spare_count / 4) {
            slowest_halve(slowest, model);
        }
        size_t count = groups->list.count;
        bool has_requests = groups->requests.count > 0;
        raise_limits(groups);
        groups->list.count = groups->requests.count = groups->alone_count = 0;
        key_index_clear(&groups->open);
        for (size_t i = 0; i < count; i++) {
            struct group group = groups->list.items[i];
            struct keyed_request request =
                has_requests ? groups->requests.items[i] : (struct keyed_request){.key = 0};
            groups_add(groups, &group, has_requests ? &request : NULL, slowest);
        }
    }
}

void groups_release(struct groups *groups)
{
    free(groups->list.items);
    free(groups->requests.items);
    key_index_release(&groups->open);
    *groups = (struct groups){0};
}
