#include "analyzer/input/thinning/thinning.h"

#include "analyzer/engine/model/requests.h"
#include "analyzer/input/thinning/likeness.h"
#include "analyzer/input/thinning/time_steps.h"

#include <stdlib.h>

/* A wall sample can outlast its request, and so come after the request's record. */
#define RECORD_LINGERS_NS (NS_PER_SECOND / 2)

enum {
    ROUND_COUNT = 32768,       /* events and requests; their tables then fit into a core's cache */
    MAX_WAITING_COUNT = 65536, /* events of one kind whose requests have not ended */
    LOOK_AHEAD = 16,
};

struct thinning {
    struct thinning_plan plan;
    size_t next_round_count;
    bool has_begun;
    bool is_held;
    size_t lingering_count; /* the first records, which an earlier round has seen */
    size_t bare_count;      /* the first figures of requests, whose histograms are gone */
    struct likeness likeness;
    struct groups groups[EVENT_KIND_COUNT];
    struct slowest slowest;
    struct time_steps steps;
};

/* What a round knows of the requests, by their ids. */
struct round {
    uint64_t *keys;
    const struct record **records;
    bool is_last;
    struct arena arena;
};

static bool is_thinned(enum event_kind kind)
{
    return EVENT_KINDS[kind].shape == SHAPE_POINT || EVENT_KINDS[kind].shape == SHAPE_SPAN;
}

static size_t count_unmerged(const struct model *model)
{
    size_t count = model->records[RECORD_REQUEST].count;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        count += is_thinned(kind) ? model->events[kind].length : 0;
    }
    return count;
}

void thinning_start(struct model *model, struct thinning_plan plan)
{
    struct thinning *thinning = model->thinning = calloc(1, sizeof *thinning);
    if (!thinning) {
        model->failed = true;
        return;
    }
    if (plan.window.end_ns == 0) {
        plan.window = (struct span){INT64_MIN, INT64_MAX};
    }
    thinning->plan = plan;
    thinning->next_round_count = plan.start_count;
    thinning->likeness = (struct likeness){.model = model, .plan = &thinning->plan};
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        thinning->groups[kind].max_members = plan.spare_count > 0 ? 1 : UINT32_MAX;
        thinning->groups[kind].max_value = MODEL_TIME_LIMIT;
    }
}

static bool list_requests(struct round *round, const struct model *model)
{
    const struct key_index *index = &model->request_keys;
    round->keys = ARENA_NEW(&round->arena, uint64_t, index->count);
    round->records = ARENA_NEW(&round->arena, const struct record *, index->count);
    if (round->arena.failed) {
        return false;
    }
    for (size_t i = 0; i < index->capacity; i++) {
        uint32_t position = index->slots[i].position_plus_one;
        /* A free slot has the key 0, as has id 0. */
        round->keys[position - (position > 0)] = index->slots[i].key;
    }
    for (size_t i = 0; i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *record = &model->records[RECORD_REQUEST].items[i];
        round->records[record->request] = record;
    }
    round->records[0] = NULL;
    return true;
}

/* An event waits for its request to end, which gives the request its final name. */
static bool could_wait(const struct round *round, const struct events *events, size_t index)
{
    return !round->is_last && events->request && events->request[index] != 0 &&
           !round->records[events->request[index]];
}

static void merge_events(struct thinning *thinning, struct round *round, enum event_kind kind)
{
    struct model *model = thinning->likeness.model;
    struct events *events = &model->events[kind];
    struct groups *groups = &thinning->groups[kind];
    uint64_t *keys = ARENA_NEW(&round->arena, uint64_t, events->length + LOOK_AHEAD);
    if (!keys || !likeness_turn_to(&thinning->likeness, kind)) {
        model->failed = true;
        return;
    }
    size_t waiting_count = 0;
    for (size_t i = 0; i < events->length; i++) {
        keys[i] = likeness_key(&thinning->likeness, i);
        waiting_count += could_wait(round, events, i);
    }
    size_t kept = 0;
    for (size_t i = 0; i < events->length; i++) {
        key_index_prefetch(&groups->open, keys[i + LOOK_AHEAD]);
        uint32_t soon = key_index_value(&groups->open, keys[i + LOOK_AHEAD / 2]);
        if (soon != NO_POSITION) {
            __builtin_prefetch(&groups->list.items[soon].event);
            __builtin_prefetch(&groups->list.items[soon].arrival_variances);
        }
        if (could_wait(round, events, i) && waiting_count-- <= MAX_WAITING_COUNT) {
            events_move(events, i, kept++);
            continue;
        }
        struct group group = likeness_group(&thinning->likeness, i, keys[i]);
        struct keyed_request request = {.key = 0};
        uint32_t id = events->request && thinning->plan.spare_count > 0 ? events->request[i] : 0;
        if (round->records[id]) {
            request = (struct keyed_request){*round->records[id], round->keys[id]};
        }
        groups_add(groups, &group, thinning->plan.spare_count > 0 ? &request : NULL,
                   &thinning->slowest);
        if (i % ROUND_COUNT == 0 || i + 1 == events->length) {
            groups_fit(groups, thinning->plan.spare_count, &thinning->slowest, model);
        }
    }
    events->length = kept;
    model->failed |= groups->failed || thinning->slowest.failed;
}

static uint32_t number_request(struct model *model, uint64_t key)
{
    uint32_t id = key_index_add(&model->request_keys, key);
    model->failed |= id == NO_POSITION;
    return id == NO_POSITION ? 0 : id;
}

/* Keeps the latest records, and numbers anew the requests that are left. */
static void forget_requests(struct thinning *thinning, struct model *model,
                            const struct round *round)
{
    size_t known = model->request_keys.count;
    key_index_clear(&model->request_keys);
    if (model->request_keys.capacity > 4 * known || known > 4 * (size_t)MAX_WAITING_COUNT) {
        key_index_release(&model->request_keys);
        model->failed |= !key_index_reserve(&model->request_keys, ROUND_COUNT);
    }
    number_request(model, 0);
    struct record *records = model->records[RECORD_REQUEST].items;
    size_t count = round->is_last ? 0 : model->records[RECORD_REQUEST].count;
    int64_t last_end_ns = 0;
    for (size_t i = thinning->lingering_count; i < count; i++) {
        int64_t end_ns = records[i].start_ns + records[i].length_ns;
        last_end_ns = end_ns > last_end_ns ? end_ns : last_end_ns;
    }
    size_t kept = 0;
    for (size_t i = thinning->lingering_count; i < count; i++) {
        if (records[i].start_ns + records[i].length_ns > last_end_ns - RECORD_LINGERS_NS) {
            records[kept] = records[i];
            records[kept].request = number_request(model, round->keys[records[kept].request]);
            kept++;
        }
    }
    model->records[RECORD_REQUEST].count = thinning->lingering_count = kept;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        struct events *events = &model->events[kind];
        for (size_t i = 0; events->request && i < events->length; i++) {
            events->request[i] = number_request(model, round->keys[events->request[i]]);
        }
    }
}

static void drop_all_but_sums(struct thinning *thinning, struct model *model)
{
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        model->records[kind].count = kind == RECORD_REQUEST ? model->records[kind].count : 0;
    }
    for (; thinning->bare_count < model->request_stats.count; thinning->bare_count++) {
        model->request_stats.items[thinning->bare_count].bucket_count = 0;
    }
    model->latency_counts.count = 0;
}

static void run_round(struct model *model, bool is_last)
{
    struct thinning *thinning = model->thinning;
    struct round round = {.is_last = is_last};
    thinning->has_begun = true;
    model->request_count = (uint32_t)model->request_keys.count;
    model_name_request_samples(model);
    model->failed |= !list_requests(&round, model);
    if (!model->failed && thinning->plan.spare_count > 0) {
        slowest_add(&thinning->slowest, model, thinning->lingering_count, round.keys);
        time_steps_fit(&thinning->steps, model, &thinning->plan);
    } else {
        drop_all_but_sums(thinning, model);
    }
    for (int kind = 0; kind < EVENT_KIND_COUNT && !model->failed; kind++) {
        if (is_thinned(kind) && model->events[kind].length > 0) {
            merge_events(thinning, &round, kind);
        }
    }
    if (!model->failed) {
        forget_requests(thinning, model, &round);
    }
    arena_release(&round.arena);
    thinning->next_round_count = 2 * count_unmerged(model) + ROUND_COUNT;
}

void thinning_catch_up(struct model *model)
{
    const struct thinning *thinning = model->thinning;
    if (thinning && !thinning->is_held && !model->failed &&
        count_unmerged(model) >= thinning->next_round_count) {
        run_round(model, false);
    }
}

void thinning_hold(struct model *model)
{
    if (model->thinning) {
        model->thinning->is_held = true;
    }
}

/* Returns the request's id, and adds its record the first time. */
static uint32_t give_back_request(struct model *model, struct keyed_request request)
{
    size_t known = model->request_keys.count;
    request.record.request = number_request(model, request.key);
    if (model->request_keys.count > known) {
        model_add_record(model, RECORD_REQUEST, request.record);
    }
    return request.record.request;
}

static void give_back_events(struct model *model, enum event_kind kind, struct groups *groups)
{
    struct events *events = &model->events[kind];
    int64_t largest_value = events->largest_value;
    events_clear(events);
    bool has_merged = false;
    for (size_t i = 0; i < groups->list.count && !model->failed; i++) {
        struct event event = groups->list.items[i].event;
        event.request =
            groups->requests.count > 0 ? give_back_request(model, groups->requests.items[i]) : 0;
        model->failed |= !events_append(events, kind, &event);
        has_merged |= groups->list.items[i].merged.members > 1;
    }
    events->largest_value = largest_value;
    if (events->length > 0 && !model->failed) {
        events->merged = malloc(events->capacity * sizeof *events->merged);
        model->failed = !events->merged;
    }
    for (size_t i = 0; events->merged && i < events->length; i++) {
        const struct group *group = &groups->list.items[i];
        events->merged[i] = group->merged;
        for (int sum = 0; sum < SUM_KIND_COUNT; sum++) {
            events->merged[i].variances[sum] = (float)group->variances[sum];
            events->merged[i].arrival_variances[sum] = (float)group->arrival_variances[sum];
        }
    }
    model->thinned.kinds |= has_merged ? 1U << kind : 0;
}

void thinning_finish(struct model *model)
{
    struct thinning *thinning = model->thinning;
    if (!thinning) {
        return;
    }
    if (thinning->has_begun && !model->failed) {
        run_round(model, true);
        for (size_t i = 0; i < thinning->slowest.requests.count; i++) {
            give_back_request(model, thinning->slowest.requests.items[i]);
        }
        model->thinned.is_thinned = true;
        model->thinned.has_only_sums = thinning->plan.spare_count == 0;
        model->thinned.keeps_threads = thinning->plan.keeps_threads;
        model->thinned.window = thinning->plan.window;
        model->thinned.whole_request_count = (uint32_t)model->request_keys.count;
    }
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (thinning->has_begun && is_thinned(kind) && !model->failed) {
            give_back_events(model, kind, &thinning->groups[kind]);
        }
        groups_release(&thinning->groups[kind]);
    }
    likeness_release(&thinning->likeness);
    slowest_release(&thinning->slowest);
    free(thinning);
    model->thinning = NULL;
}

bool thinning_apply(struct model *model, size_t spare_count)
{
    thinning_start(model, (struct thinning_plan){.spare_count = spare_count});
    if (model->thinning) {
        model->thinning->has_begun = true;
    }
    thinning_finish(model);
    model_forget_memo(model);
    return model_finish(model);
}
