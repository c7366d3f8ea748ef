#include "analyzer/formats/pprof/batch_events.h"

#include <stdlib.h>
#include <xxhash.h>

/* How many samples ahead their places in the tables are fetched into the cache. */
enum {
    LOOK_AHEAD = 8
};

static bool is_consistent(const struct decoded_sample *sample, const struct sample_layout *layout)
{
    size_t events = sample->event_times_ms.count;
    return events > 0 && sample->values.count == layout->column_count &&
           (sample->event_requests.count == 0 || sample->event_requests.count == events) &&
           (sample->event_amounts.count == 0 || sample->event_amounts.count == events) &&
           (sample->event_counts.count == 0 || sample->event_counts.count == events);
}

/* One of the equal shares of a value. The first ones take the remainder. */
static int64_t share_of(const struct decoded_sample *sample, size_t column, size_t index)
{
    uint64_t whole = sample_value(sample, column);
    size_t events = sample->event_times_ms.count;
    return (int64_t)(events == 1 ? whole : whole / events + (index < whole % events));
}

/* There is room for the sample's events. */
static void list_events(struct batch_events *decoded, enum event_kind kind,
                        const struct sample_layout *layout, int64_t time_ms)
{
    const struct decoded_sample *sample = &decoded->scratch;
    struct kind_columns columns = layout->columns[kind];
    struct decoded_event event = {0};
    for (size_t i = 0; i < sample->event_times_ms.count; i++) {
        time_ms = saturated_sum(time_ms, wire_unzigzag(sample->event_times_ms.items[i]));
        event.time_ns =
            saturated_sum(layout->start_ns, saturated_product(time_ms, NS_PER_MILLISECOND));
        if (sample->event_amounts.count == 0) {
            event.value = share_of(sample, columns.value, i);
            event.count = share_of(sample, columns.count, i);
        } else {
            int64_t count = sample->event_counts.count ? (int64_t)sample->event_counts.items[i] : 1;
            event.value =
                saturated_product((int64_t)sample->event_amounts.items[i], count ? count : 1);
            bool has_threads = EVENT_KINDS[kind].shape == SHAPE_SPAN && count > 1;
            event.count = columns.count != NO_COLUMN || has_threads ? count : 0;
        }
        if (sample->event_requests.count > 0) {
            event.request += (uint64_t)wire_unzigzag(sample->event_requests.items[i]);
        }
        decoded->events.items[decoded->events.count++] = event;
    }
}

static uint64_t hash_of(struct wire fields)
{
    return XXH3_64bits(fields.next, (size_t)(fields.end - fields.next));
}

enum batch_status batch_events_decode(struct batch_events *decoded, struct wire fields,
                                      const struct sample_layout *layout, int64_t base_time_ms,
                                      unsigned kinds, uint64_t max_events)
{
    struct decoded_sample *sample = &decoded->scratch;
    decoded->samples.count = decoded->events.count = 0;
    for (struct wire encoded; kinds != 0 && batch_next_sample(&fields, &encoded);) {
        /* Snapshots and pauses have messages of their own, and an unknown kind is skipped. */
        enum event_kind kind = event_kind_numbered(sample_kind(encoded));
        if (kind == EVENT_KIND_COUNT || !(kinds & 1U << kind) ||
            (EVENT_KINDS[kind].shape != SHAPE_POINT && EVENT_KINDS[kind].shape != SHAPE_SPAN)) {
            continue;
        }
        struct sample_head head = {.kind = kind};
        enum batch_status status = sample_decode_events(sample, encoded, &head.stack, &head.labels);
        if (status != BATCH_READ || !is_consistent(sample, layout)) {
            return status != BATCH_READ ? status : BATCH_INVALID;
        }
        size_t event_count = decoded->events.count + sample->event_times_ms.count;
        if (event_count > max_events) {
            return BATCH_TOO_LARGE;
        }
        head.stack_hash = hash_of(head.stack);
        head.labels_hash = hash_of(head.labels);
        head.thread_id = sample->thread_id;
        head.event_count = (uint32_t)sample->event_times_ms.count;
        if (!ARRAY_APPEND(&decoded->samples, head) ||
            !ARRAY_RESERVE(&decoded->events, event_count)) {
            return BATCH_NO_MEMORY;
        }
        list_events(decoded, kind, layout, base_time_ms);
    }
    return BATCH_READ;
}

static uint32_t thread_of(const struct recording *recording, const struct sample_head *head)
{
    uint32_t thread = id_map_get(&recording->threads, head->thread_id);
    return thread == NO_ID ? 0 : thread;
}

/* Most samples repeat the very bytes of an earlier one's stack and labels, which are then known by
 * their hashes. Two of a million stacks share a hash in one file of 30 million. */
static enum batch_status look_up(struct recording *recording, const struct sample_head *head,
                                 struct event *event)
{
    struct pprof_tables *tables = &recording->tables;
    struct decoded_sample *sample = &recording->sample;
    uint32_t thread = thread_of(recording, head);
    enum batch_status status = BATCH_READ;
    event->stack = key_index_value(&tables->known_stacks, head->stack_hash);
    if (event->stack == NO_POSITION) {
        status = sample_decode(sample, head->stack);
        event->stack = pprof_stack(tables, sample->location_ids.items, sample->location_ids.count);
        tables->model->failed |=
            !key_index_set_value(&tables->known_stacks, head->stack_hash, event->stack);
    }
    event->context = key_index_value(&tables->known_contexts, head->labels_hash + thread);
    if (event->context == NO_POSITION && status == BATCH_READ) {
        status = sample_decode(sample, head->labels);
        event->context = pprof_context(tables, sample, thread);
        tables->model->failed |= !key_index_set_value(&tables->known_contexts,
                                                      head->labels_hash + thread, event->context);
    }
    return status;
}

enum batch_status batch_events_add(const struct batch_events *decoded, struct recording *recording)
{
    struct pprof_tables *tables = &recording->tables;
    const struct decoded_event *next = decoded->events.items;
    for (size_t i = 0; i < decoded->samples.count; i++) {
        const struct sample_head *head = &decoded->samples.items[i];
        if (i + LOOK_AHEAD < decoded->samples.count) {
            const struct sample_head *later = head + LOOK_AHEAD;
            key_index_prefetch(&tables->known_stacks, later->stack_hash);
            key_index_prefetch(&tables->known_contexts,
                               later->labels_hash + thread_of(recording, later));
        }
        if (decoded->events.items + decoded->events.count - next > LOOK_AHEAD) {
            model_prefetch_request(tables->model, next[LOOK_AHEAD].request);
        }
        struct event event = {0};
        enum batch_status status = look_up(recording, head, &event);
        if (status != BATCH_READ) {
            return status;
        }
        for (const struct decoded_event *end = next + head->event_count; next < end; next++) {
            event.time_ns = next->time_ns;
            event.value = next->value;
            event.count = next->count;
            event.request = model_request(tables->model, next->request);
            model_add_event(tables->model, head->kind, event);
        }
    }
    return BATCH_READ;
}

void batch_events_release(struct batch_events *decoded)
{
    free(decoded->samples.items);
    free(decoded->events.items);
    sample_release(&decoded->scratch);
}
