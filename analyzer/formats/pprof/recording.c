#include "analyzer/formats/pprof/recording.h"

#include "analyzer/engine/model/checkpoint.h"
#include "profile/format.h"

#define NO_COLUMN FORMAT_VALUE_COUNT

static const struct timed_kind {
    uint64_t sample_kind;
    enum event_kind event_kind;
    enum format_value value_column;
    enum format_value count_column;
} TIMED_KINDS[] = {
    {PPROF__SAMPLE_KIND__SAMPLE_KIND_CPU, EVENT_CPU, FORMAT_CPU, NO_COLUMN},
    {PPROF__SAMPLE_KIND__SAMPLE_KIND_WALL, EVENT_WALL, FORMAT_WALL, NO_COLUMN},
    {PPROF__SAMPLE_KIND__SAMPLE_KIND_ALLOC, EVENT_ALLOC, FORMAT_ALLOC_SPACE, FORMAT_ALLOC_OBJECTS},
    {PPROF__SAMPLE_KIND__SAMPLE_KIND_LOCK, EVENT_LOCK, FORMAT_DELAY, FORMAT_CONTENTIONS},
};

static const struct timed_kind *wanted_kind(const struct model *model, uint64_t kind)
{
    for (size_t i = 0; i < COUNT_OF(TIMED_KINDS); i++) {
        if (TIMED_KINDS[i].sample_kind == kind && model_wants(model, TIMED_KINDS[i].event_kind)) {
            return &TIMED_KINDS[i];
        }
    }
    return NULL;
}

static bool is_consistent(const struct decoded_sample *sample)
{
    size_t events = sample->event_times_ms.count;
    return events > 0 && sample->values.count >= FORMAT_VALUE_COUNT &&
           (sample->event_amounts.count == 0 || sample->event_amounts.count == events) &&
           (sample->event_counts.count == 0 || sample->event_counts.count == events);
}

/* One of the equal shares of a value. The first ones take the remainder. */
static int64_t share_of(const struct decoded_sample *sample, enum format_value column, size_t index)
{
    uint64_t whole = column == NO_COLUMN ? 0 : sample->values.items[column];
    size_t events = sample->event_times_ms.count;
    return (int64_t)(events == 1 ? whole : whole / events + (index < whole % events));
}

static void add_events(struct recording *recording, const struct timed_kind *kind, int64_t base_ms)
{
    const struct decoded_sample *sample = &recording->sample;
    struct pprof_tables *tables = &recording->tables;
    uint32_t thread = id_map_get(&recording->threads, sample->thread_id);
    struct event event = {
        .stack = pprof_stack(tables, sample->location_ids.items, sample->location_ids.count),
        .context = pprof_context(tables, sample, thread == NO_ID ? 0 : thread),
    };
    int64_t time_ms = base_ms;
    for (size_t i = 0; i < sample->event_times_ms.count; i++) {
        time_ms = saturated_sum(time_ms, wire_unzigzag(sample->event_times_ms.items[i]));
        event.time_ns =
            saturated_sum(recording->start_ns, saturated_product(time_ms, NS_PER_MILLISECOND));
        if (sample->event_amounts.count == 0) {
            event.value = share_of(sample, kind->value_column, i);
            event.count = share_of(sample, kind->count_column, i);
        } else {
            int64_t count = sample->event_counts.count ? (int64_t)sample->event_counts.items[i] : 1;
            event.value = saturated_product((int64_t)sample->event_amounts.items[i], count);
            event.count = kind->count_column == NO_COLUMN ? 0 : count;
        }
        model_add_event(tables->model, kind->event_kind, event);
    }
}

static enum batch_status add_samples(struct recording *recording, struct batch_reader *reader)
{
    for (struct wire encoded; batch_next_sample(reader, &encoded);) {
        const struct timed_kind *kind = wanted_kind(recording->tables.model, sample_kind(encoded));
        if (!kind) {
            continue;
        }
        enum batch_status status = sample_decode(&recording->sample, encoded);
        if (status != BATCH_READ || !is_consistent(&recording->sample)) {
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

enum batch_status recording_add_batch(struct recording *recording, struct batch_reader *reader)
{
    const Pprof__Profile *batch = reader->profile;
    if (batch->time_nanos) {
        recording->start_ns = batch->time_nanos;
    }
    struct checkpoint before = checkpoint_take(recording->tables.model);
    pprof_tables_add(&recording->tables, batch);
    recording_add_records(recording, batch);
    enum batch_status status = add_samples(recording, reader);
    if (recording->tables.model->failed) {
        return BATCH_NO_MEMORY;
    }
    if (status != BATCH_READ || recording->tables.has_dangling_id) {
        checkpoint_restore(&before, recording->tables.model);
        return status != BATCH_READ ? status : BATCH_INVALID;
    }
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
    id_map_release(&recording->live_stacks);
    id_map_release(&recording->live_contexts);
    sample_release(&recording->sample);
}
