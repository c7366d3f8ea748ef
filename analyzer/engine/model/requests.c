#include "analyzer/engine/model/requests.h"

#include "base/key_index.h"
#include "profile/latency_buckets.h"

#include <stdlib.h>

void model_add_request_stats(struct model *model, uint32_t name, struct request_stats stats)
{
    stats.time_ns = model_clamp(stats.time_ns);
    stats.length_ns = model_clamp(stats.length_ns);
    stats.count = model_clamp(stats.count);
    stats.errors = model_clamp(stats.errors);
    stats.context = model_simple_context(model, 0, KEY_REQUEST, name);
    stats.process = model->process;
    stats.first_bucket = (uint32_t)model->latency_counts.count;
    stats.bucket_count = 0;
    model->failed |= !ARRAY_APPEND(&model->request_stats, stats);
}

void model_add_latency(struct model *model, uint64_t bucket, int64_t count)
{
    struct latency_count added = {
        (int64_t)(bucket < LATENCY_BUCKET_COUNT ? bucket : LATENCY_BUCKET_COUNT - 1),
        model_clamp(count)};
    model->failed |= model->latency_counts.count == UINT32_MAX;
    if (!model->failed && ARRAY_APPEND(&model->latency_counts, added)) {
        model->request_stats.items[model->request_stats.count - 1].bucket_count++;
    } else {
        model->failed = true;
    }
}

/* A record, in the order in which the figures are added up. */
struct ended_request {
    int64_t second;
    uint32_t name;
    const struct record *record;
};

static int compare_ended(const void *left_pointer, const void *right_pointer)
{
    const struct ended_request *left = left_pointer;
    const struct ended_request *right = right_pointer;
    if (left->second != right->second) {
        return COMPARE(left->second, right->second);
    }
    return left->name != right->name ? COMPARE(left->name, right->name)
                                     : COMPARE(left->record->length_ns, right->record->length_ns);
}

/* One unknown number makes the sum unknown. */
static void add_number(int64_t *sum, double *squares, int64_t number)
{
    *sum = *sum < 0 || number < 0 ? UNKNOWN_AMOUNT : saturated_sum(*sum, number);
    *squares += (double)number * (double)number;
}

/* The requests have one name, and are sorted by their length. */
static void add_second(struct model *model, const struct ended_request *requests, size_t count)
{
    struct request_stats stats = {.count = (int64_t)count,
                                  .max_latency_ns = requests[count - 1].record->length_ns};
    int64_t first_end_ns = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const struct record *record = requests[i].record;
        int64_t end_ns = record->start_ns + record->length_ns;
        first_end_ns = end_ns < first_end_ns ? end_ns : first_end_ns;
        stats.time_ns = end_ns >= stats.time_ns ? end_ns + 1 : stats.time_ns;
        stats.errors += context_label(model_context_at(model, record->context), KEY_ERROR) != 0;
        stats.latency_ns = saturated_sum(stats.latency_ns, record->length_ns);
        add_number(&stats.cpu_ns, &stats.cpu_squares, record->numbers[REQUEST_CPU]);
        add_number(&stats.alloc_bytes, &stats.alloc_squares, record->numbers[REQUEST_ALLOC]);
    }
    stats.length_ns = stats.time_ns - first_end_ns;
    model_add_request_stats(model, requests->name, stats);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t bucket = latency_bucket((uint64_t)requests[first].record->length_ns);
        while (end < count && latency_bucket((uint64_t)requests[end].record->length_ns) == bucket) {
            end++;
        }
        model_add_latency(model, bucket, (int64_t)(end - first));
    }
}

void model_derive_request_stats(struct model *model, size_t first)
{
    size_t count = model->records[RECORD_REQUEST].count - first;
    struct ended_request *requests = count ? calloc(count, sizeof *requests) : NULL;
    if (!requests) {
        model->failed |= count > 0;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const struct record *record = &model->records[RECORD_REQUEST].items[first + i];
        requests[i] = (struct ended_request){
            (record->start_ns + record->length_ns) / NS_PER_SECOND,
            context_label(model_context_at(model, record->context), KEY_REQUEST), record};
    }
    array_sort(requests, count, sizeof *requests, compare_ended);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && requests[end].second == requests[start].second &&
               requests[end].name == requests[start].name) {
            end++;
        }
        add_second(model, requests + start, end - start);
    }
    free(requests);
}

/* The contexts that were made by giving another one a request's name. */
struct renamings {
    struct key_index keys; /* the old context and the name */
    ARRAY(uint32_t) contexts;
};

static uint32_t with_name(struct model *model, struct renamings *known, uint32_t context_id,
                          uint32_t name)
{
    uint32_t position = key_index_add(&known->keys, key_of_pair(context_id, name));
    if (position < known->contexts.count) {
        return known->contexts.items[position];
    }
    uint32_t named = model_context_with(model, context_id, (struct label){KEY_REQUEST, name, 0});
    model->failed |= position == NO_POSITION || !ARRAY_APPEND(&known->contexts, named);
    return named;
}

/* Returns the lowest id whose name has changed. */
static uint32_t note_names(const struct model *model, size_t first_record, uint32_t *names)
{
    uint32_t lowest = UINT32_MAX;
    for (size_t i = first_record; i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *record = &model->records[RECORD_REQUEST].items[i];
        uint32_t name = context_label(model_context_at(model, record->context), KEY_REQUEST);
        if (record->request && names[record->request] != name) {
            names[record->request] = name;
            lowest = record->request < lowest ? record->request : lowest;
        }
    }
    return lowest;
}

void model_name_added_samples(struct model *model, struct finished_part *part)
{
    model->failed |= !ARRAY_RESERVE(&part->request_names, model->request_count);
    uint32_t *names = part->request_names.items;
    if (model->failed || !names) {
        return;
    }
    while (part->request_names.count < model->request_count) {
        names[part->request_names.count++] = 0;
    }
    uint32_t lowest_renamed = note_names(model, part->requests, names);
    struct renamings known = {0};
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        struct events *events = &model->events[kind];
        const uint32_t *requests = events->request;
        size_t first = 0;
        while (requests && first < part->events[kind] && requests[first] < lowest_renamed) {
            first++;
        }
        for (size_t i = first; requests && i < events->length && !model->failed; i++) {
            uint32_t name = names[requests[i]];
            if (name &&
                name != context_label(model_context_at(model, events->context[i]), KEY_REQUEST)) {
                events->context[i] = with_name(model, &known, events->context[i], name);
            }
        }
    }
    key_index_release(&known.keys);
    free(known.contexts.items);
}

void model_name_request_samples(struct model *model)
{
    struct finished_part nothing = {0};
    model_name_added_samples(model, &nothing);
    free(nothing.request_names.items);
}
