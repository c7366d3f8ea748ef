/* Finds the request of each sample, by its thread and its time. */
#include <stdlib.h>

#include "analyzer/formats/jfr/requests.h"

/* One thread's calls. As none lies inside another, they are sorted by their ends too. */
struct thread_calls {
    const struct call *items;
    size_t count;
};

/* A thread is in one request, or in none, from just after `since_ns` to the time asked about. */
struct stretch {
    uint32_t request;
    int64_t since_ns;
};

/* Where two calls overlap, the time belongs to the one that started first. */
static struct stretch stretch_at(struct thread_calls calls, int64_t time_ns)
{
    size_t low = 0;

    for (size_t high = calls.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (calls.items[middle].end_ns < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    int64_t last_end_ns = low > 0 ? calls.items[low - 1].end_ns : -1;
    if (low == calls.count || calls.items[low].start_ns > time_ns) {
        return (struct stretch){0, last_end_ns};
    }
    int64_t before_start_ns = calls.items[low].start_ns - 1;
    return (struct stretch){calls.items[low].request,
                            before_start_ns > last_end_ns ? before_start_ns : last_end_ns};
}

/* An idle thread's wall samples come as one event, with the time of the last. If some were taken at
 * or before `since_ns`, they move to a new event at the end of the list. Returns whether any did.
 */
static bool split_batch(struct model *model, enum event_kind kind, size_t index, int64_t since_ns)
{
    struct events *events = &model->events[kind];
    int64_t interval_ns = events->value[index] / events->samples[index];
    int64_t time_ns = events->time_ns[index];

    if (interval_ns == 0) {
        return false;
    }
    int64_t staying = (time_ns - since_ns - 1) / interval_ns + 1;
    if (staying >= events->samples[index]) {
        return false;
    }
    struct event earlier = {
        .time_ns = time_ns - staying * interval_ns,
        .value = events->value[index] - staying * interval_ns,
        .samples = events->samples[index] - (uint32_t)staying,
        .stack = events->stack[index],
        .context = events->context[index],
    };
    events->value[index] -= earlier.value;
    events->samples[index] -= earlier.samples;
    model_add_event(model, kind, earlier);
    return true;
}

/* A wait has the time of its end, and lies wholly inside the call that waited. */
static void claim_events(struct model *model, enum event_kind kind,
                         const struct thread_calls *by_thread, size_t call_count)
{
    struct events *events = &model->events[kind];
    /* A thread's batches do not overlap, but in a damaged file, so each call cuts at most twice. */
    size_t splits_left = EVENT_KINDS[kind].shape == SHAPE_SPAN ? 2 * call_count : 0;

    if (!events->request) {
        events->request = calloc(events->capacity, sizeof(*events->request));
        model->failed |= !events->request;
    }
    for (size_t i = 0; i < events->length && !model->failed; i++) {
        uint32_t thread = model_context_at(model, events->context[i])->thread;
        if (thread == 0 || by_thread[thread].count == 0 || events->request[i] != 0) {
            continue;
        }
        struct stretch stretch = stretch_at(by_thread[thread], events->time_ns[i]);
        events->request[i] = stretch.request;
        if (splits_left > 0 && split_batch(model, kind, i, stretch.since_ns)) {
            splits_left--;
        }
    }
}

void calls_claim_samples(const struct calls *calls, struct model *model)
{
    struct thread_calls *by_thread = calloc(model->threads.count, sizeof(*by_thread));

    if (!by_thread) {
        model->failed = true;
        return;
    }
    for (size_t i = calls->list.count; i-- > 0;) {
        const struct call *call = &calls->list.items[i];
        by_thread[call->thread].items = call;
        by_thread[call->thread].count++;
    }
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        /* An object in a snapshot has the snapshot's time, and not that of its allocation. */
        if (EVENT_KINDS[kind].shape != SHAPE_SNAPSHOT && model->events[kind].length > 0) {
            claim_events(model, kind, by_thread, calls->list.count);
        }
    }
    free(by_thread);
}
