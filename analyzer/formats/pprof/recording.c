#include "analyzer/formats/pprof/recording.h"

#include "analyzer/engine/model/checkpoint.h"
#include "analyzer/formats/pprof/batch_parts.h"
#include "analyzer/formats/pprof/timed_records.h"
#include "profile/format.h"

#include <string.h>

enum batch_status batch_content_decode(struct batch_content *content,
                                       const struct sample_layout *layout, unsigned wanted_events,
                                       uint64_t max_events)
{
    /* A wait for a lock may reach back into any window. */
    unsigned kinds = wanted_events & (content->skips_details ? 1U << EVENT_LOCK : ALL_EVENTS);
    enum batch_status status =
        batch_events_decode(&content->events, content->fields, layout,
                            content->profile->base_time_ms, kinds, max_events);
    content->layout = *layout;
    content->is_decoded = status == BATCH_READ;
    return status;
}

void batch_content_release(struct batch_content *content)
{
    pprof__profile__free_unpacked(content->profile, NULL);
    batch_events_release(&content->events);
}

static enum batch_status add_samples(struct recording *recording, struct batch_content *content)
{
    if (!content->is_decoded ||
        memcmp(&content->layout, &recording->layout, sizeof content->layout) != 0) {
        enum batch_status status =
            batch_content_decode(content, &recording->layout,
                                 recording->tables.model->wanted_events, recording->event_limit);
        if (status != BATCH_READ) {
            return status;
        }
    }
    recording->event_count += content->events.events.count;
    return recording->event_count > recording->event_limit
               ? BATCH_TOO_LARGE
               : batch_events_add(&content->events, recording);
}

static void find_columns(struct recording *recording)
{
    recording->layout.column_count = recording->tables.sample_types.count;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        recording->layout.columns[kind] = (struct kind_columns){
            pprof_column(&recording->tables, EVENT_KINDS[kind].value_column),
            pprof_column(&recording->tables, EVENT_KINDS[kind].count_column),
        };
    }
}

enum batch_status recording_add_batch(struct recording *recording, struct batch_content *content)
{
    const Pprof__Profile *batch = content->profile;
    if (batch->time_nanos) {
        recording->layout.start_ns = batch->time_nanos;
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
    enum batch_status status = recording->event_limit > 0
                                   ? timed_records_add(recording, batch, content->skips_details)
                                   : BATCH_READ;
    status = status == BATCH_READ ? add_samples(recording, content) : status;
    if (recording->tables.model->failed) {
        return BATCH_NO_MEMORY;
    }
    if (status != BATCH_READ || recording->tables.has_dangling_id) {
        checkpoint_restore(&before, recording->tables.model);
        return status != BATCH_READ ? status : BATCH_INVALID;
    }
    batch_parts_add_sums(recording, batch, content->skips_details);
    recording->tables.model->lacks_details |= content->skips_details;
    recording->has_batches = true;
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
