#include "analyzer/formats/jfr/native_blocks.h"

#include <stdlib.h>

#define MAX_SNAPSHOTS 120 /* of each process; else one a second */

/* A block that is in use at the snapshots from `first` to before `end`. */
struct lifetime {
    const struct native_call *call;
    int64_t first, end;
};

/* They are evenly spaced, and the last is at the end of the span. */
struct snapshot_times {
    int64_t first_ns, step_ns, count;
};

void native_blocks_add(struct native_blocks *blocks, struct model *model, struct native_call call)
{
    if (call.bytes > 0) {
        model->failed |= key_index_add(&blocks->addresses, call.address) == NO_POSITION;
    } else {
        /* Every free is recorded, also of the many blocks that were not sampled. */
        blocks->has_frees = true;
        if (key_index_find(&blocks->addresses, call.address) == NO_POSITION) {
            return;
        }
    }
    call.time_ns = model_clamp(call.time_ns);
    model->failed |= !ARRAY_APPEND(&blocks->calls, call);
}

static int compare_calls(const void *left_item, const void *right_item)
{
    const struct native_call *left = left_item;
    const struct native_call *right = right_item;
    int order = COMPARE(left->process, right->process);

    order = order ? order : COMPARE(left->address, right->address);
    order = order ? order : COMPARE(left->time_ns, right->time_ns);
    return order ? order : COMPARE(left->bytes, right->bytes);
}

static int compare_sites(const void *left_item, const void *right_item)
{
    const struct native_call *left = ((const struct lifetime *)left_item)->call;
    const struct native_call *right = ((const struct lifetime *)right_item)->call;

    return COMPARE(key_of_pair(left->stack, left->context),
                   key_of_pair(right->stack, right->context));
}

static struct snapshot_times choose_times(struct span span)
{
    int64_t length_ns = span.end_ns > span.start_ns ? span.end_ns - span.start_ns : 1;
    int64_t count = length_ns / NS_PER_SECOND + 1;

    count = count < MAX_SNAPSHOTS ? count : MAX_SNAPSHOTS;
    int64_t step_ns = length_ns / count;
    return (struct snapshot_times){span.end_ns - (count - 1) * step_ns, step_ns, count};
}

/* The first snapshot at or after the time. A time past the span's end counts as that end. */
static int64_t snapshot_from(struct snapshot_times times, int64_t time_ns)
{
    int64_t index =
        time_ns > times.first_ns ? (time_ns - times.first_ns - 1) / times.step_ns + 1 : 0;

    return index < times.count ? index : times.count - 1;
}

/* The blocks are those of one stack and thread. */
static void add_site(struct model *model, struct snapshot_times times,
                     const struct lifetime *blocks, size_t count)
{
    struct event sums[MAX_SNAPSHOTS] = {{0}};
    double total_age_ms[MAX_SNAPSHOTS] = {0};

    for (size_t i = 0; i < count; i++) {
        const struct native_call *call = blocks[i].call;
        for (int64_t at = blocks[i].first; at < blocks[i].end; at++) {
            int64_t age_ns = model_clamp(times.first_ns + at * times.step_ns - call->time_ns);
            sums[at].value = saturated_sum(sums[at].value, call->bytes);
            sums[at].count = saturated_sum(sums[at].count, call->count);
            sums[at].samples++;
            total_age_ms[at] += (double)age_ns / NS_PER_MILLISECOND;
        }
    }
    for (int64_t at = 0; at < times.count; at++) {
        if (sums[at].samples > 0) {
            double age_ms = total_age_ms[at] / sums[at].samples;
            sums[at].age_ms = age_ms < UINT32_MAX ? (uint32_t)age_ms : UINT32_MAX;
            sums[at].time_ns = times.first_ns + at * times.step_ns;
            sums[at].stack = blocks->call->stack;
            sums[at].context = blocks->call->context;
            model_add_event(model, EVENT_NATIVE, sums[at]);
        }
    }
}

/* A block lasts until the next call on its address, be that a free or another malloc. */
static void add_process(struct model *model, const struct native_call *calls, size_t count)
{
    struct snapshot_times times = choose_times(model->process_spans.items[calls->process]);
    ARRAY(struct lifetime) kept = {0};

    for (size_t i = 0; i < count; i++) {
        bool ends = i + 1 < count && calls[i + 1].address == calls[i].address;
        struct lifetime block = {&calls[i], snapshot_from(times, calls[i].time_ns),
                                 ends ? snapshot_from(times, calls[i + 1].time_ns) : times.count};
        if (calls[i].bytes > 0 && block.first < block.end) {
            model->failed |= !ARRAY_APPEND(&kept, block);
        }
    }
    model->process = calls->process;
    for (int64_t at = 0; at < times.count; at++) {
        model_add_snapshot(model, EVENT_NATIVE, times.first_ns + at * times.step_ns);
    }
    array_sort(kept.items, kept.count, sizeof(*kept.items), compare_sites);
    for (size_t first = 0, end = 0; first < kept.count; first = end) {
        while (end < kept.count && compare_sites(&kept.items[first], &kept.items[end]) == 0) {
            end++;
        }
        add_site(model, times, &kept.items[first], end - first);
    }
    free(kept.items);
}

void native_blocks_finish(struct native_blocks *blocks, struct model *model)
{
    const struct native_call *calls = blocks->calls.items;
    size_t count = blocks->calls.count;

    if (count > 0 && !blocks->has_frees) {
        model_warn_of(model, TOPIC_OF(EVENT_NATIVE),
                      "async-profiler recorded no calls of free, as with its option nofree, so "
                      "the native memory in use is not known.");
        count = 0;
    }
    array_sort(blocks->calls.items, count, sizeof(*calls), compare_calls);
    for (size_t first = 0, end = 0; first < count && !model->failed; first = end) {
        while (end < count && calls[end].process == calls[first].process) {
            end++;
        }
        add_process(model, &calls[first], end - first);
    }
    free(blocks->calls.items);
    key_index_release(&blocks->addresses);
}
