#include "analyzer/formats/pprof/recording.h"

#include "analyzer/engine/model/checkpoint.h"
#include "analyzer/formats/pprof/batch_parts.h"
#include "analyzer/formats/pprof/timed_records.h"
#include "profile/format.h"

/* Snapshots and pauses have messages of their own, and a kind that is not known is skipped. */
static bool wants_events(const struct model *model, enum event_kind kind)
{
    return kind < EVENT_KIND_COUNT && model_wants(model, kind) &&
           (EVENT_KINDS[kind].shape == SHAPE_POINT || EVENT_KINDS[kind].shape == SHAPE_SPAN);
}

static bool is_consistent(const struct decoded_sample *sample)
{
    size_t events = sample->event_times_ms.count;
    return events > 0 &&
           (sample->event_requests.count == 0 || sample->event_requests.count == events) &&
           (sample->event_amounts.count == 0 || sample->event_amounts.count == events) &&
           (sample->event_counts.count == 0 || sample->event_counts.count == events);
}

/* One of the equal shares of a value. The first ones take the remainder. */
static int64_t share_of(const struct recording *recording, size_t column, size_t index)
{
    uint64_t whole = recording_value(recording, column);
    size_t events = recording->sample.event_times_ms.count;
    return (int64_t)(events == 1 ? whole : whole / events + (index < whole % events));
}

static void add_events(struct recording *recording, enum event_kind kind, int64_t base_ms)
{
    const struct decoded_sample *sample = &recording->sample;
    struct pprof_tables *tables = &recording->tables;
    uint32_t thread = id_map_get(&recording->threads, sample->thread_id);
    struct event event = {
        .stack = pprof_stack(tables, sample->location_ids.items, sample->location_ids.count),
        .context = pprof_context(tables, sample, thread == NO_ID ? 0 : thread),
    };
    struct kind_columns columns = recording->columns[kind];
    int64_t time_ms = base_ms;
    uint64_t request = 0;
    for (size_t i = 0; i < sample->event_times_ms.count; i++) {
        time_ms = saturated_sum(time_ms, wire_unzigzag(sample->event_times_ms.items[i]));
        event.time_ns =
            saturated_sum(recording->start_ns, saturated_product(time_ms, NS_PER_MILLISECOND));
        if (sample->event_amounts.count == 0) {
            event.value = share_of(recording, columns.value, i);
            event.count = share_of(recording, columns.count, i);
        } else {
            int64_t count = sample->event_counts.count ? (int64_t)sample->event_counts.items[i] : 1;
            event.value =
                saturated_product((int64_t)sample->event_amounts.items[i], count ? count : 1);
            bool has_threads = EVENT_KINDS[kind].shape == SHAPE_SPAN && count > 1;
            event.count = columns.count != NO_COLUMN || has_threads ? count : 0;
        }
        if (sample->event_requests.count > 0) {
            request += (uint64_t)wire_unzigzag(sample->event_requests.items[i]);
            event.request = model_request(tables->model, request);
        }
        model_add_event(tables->model, kind, event);
    }
}

static enum batch_status add_samples(struct recording *recording, struct batch_reader *reader)
{
    for (struct wire encoded; batch_next_sample(reader, &encoded);) {
        enum event_kind kind = event_kind_numbered(sample_kind(encoded));
        if (!wants_events(recording->tables.model, kind)) {
            continue;
        }
        enum batch_status status = sample_decode(&recording->sample, encoded);
        if (status != BATCH_READ || !recording_sample_is_whole(recording) ||
            !is_consistent(&recording->sample)) {
            return status != BATCH_READ ? status : BATCH_INVALID;
        }
        recording->event_count += recording->sample.event_times_ms.count;
        if (recording->event_count > recording->event_limit) {
            return BATCH_TOO_LARGE;
        }
        add_events(recording, kind, reader->profile->base_time_ms);
    }
    return BATCH_READ;
}

static void find_columns(struct recording *recording)
{
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        recording->columns[kind] = (struct kind_columns){
            pprof_column(&recording->tables, EVENT_KINDS[kind].value_column),
            pprof_column(&recording->tables, EVENT_KINDS[kind].count_column),
        };
    }
}

enum batch_status recording_add_batch(struct recording *recording, struct batch_reader *reader)
{
    const Pprof__Profile *batch = reader->profile;
    recording->format_version = reader->format_version;
    if (batch->time_nanos) {
        recording->start_ns = batch->time_nanos;
    }
    struct checkpoint before = checkpoint_take(recording->tables.model);
    pprof_tables_add(&recording->tables, batch);
    if (batch->n_sample_type > 0) {
        find_columns(recording);
    }
    if (batch->format_version == 1) {
        model_set_fact(recording->tables.model, FACT_LOCK_AT_END, "true");
    }
    batch_parts_add(recording, batch);
    enum batch_status status =
        recording->event_limit > 0 ? timed_records_add(recording, batch) : BATCH_READ;
    status = status == BATCH_READ ? add_samples(recording, reader) : status;
    if (recording->tables.model->failed) {
        return BATCH_NO_MEMORY;
    }
    if (status != BATCH_READ || recording->tables.has_dangling_id) {
        checkpoint_restore(&before, recording->tables.model);
        return status != BATCH_READ ? status : BATCH_INVALID;
    }
    batch_parts_add_sums(recording, batch);
    if (batch->duration_nanos > recording->duration_ns) {
        recording->duration_ns = batch->duration_nanos;
    }
    recording->is_closed = batch->batch_end == PPROF__BATCH_END__BATCH_END_CLOSED;
    return BATCH_READ;
}

void recording_release(struct recording *recording)
{
    pprof_tables_release(&recording->tables);
    id_map_release(&recording->threads);
    id_map_release(&recording->threads_by_name);
    id_map_release(&recording->live_stacks);
    id_map_release(&recording->live_contexts);
    sample_release(&recording->sample);
}
