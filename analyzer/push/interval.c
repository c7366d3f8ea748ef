#include "analyzer/push/interval.h"

#include <stdlib.h>
#include <string.h>

/* Pyroscope cuts the leaf end off a deeper stack, which would move its self time. */
enum {
    MAX_STACK_DEPTH = 1000
};

static uint32_t stack_of(struct recording *recording)
{
    struct model *model = recording->tables.model;
    const number_list *locations = &recording->sample.location_ids;
    uint32_t id = pprof_stack(&recording->tables, locations->items, locations->count);
    struct stack stack = model_stack_at(model, id);
    if (stack.depth <= MAX_STACK_DEPTH) {
        return id;
    }
    uint32_t frames[MAX_STACK_DEPTH];
    memcpy(frames, stack.frames, sizeof frames);
    frames[MAX_STACK_DEPTH - 1] = model_marker_frame(model, TRUNCATED_FRAME_NAME);
    return model_stack(model, frames, MAX_STACK_DEPTH);
}

static enum batch_status add_sample(struct interval *interval, int type,
                                    struct recording *recording)
{
    uint32_t stack = stack_of(recording);
    if (recording->tables.has_dangling_id ||
        recording->sample.values.count != recording->layout.column_count) {
        return BATCH_INVALID;
    }
    uint32_t position = id_map_get(&interval->types[type].positions, stack);
    if (position == NO_ID) {
        position = (uint32_t)interval->types[type].sums.count;
        if (!ARRAY_APPEND(&interval->types[type].sums, (struct stack_sum){.stack = stack}) ||
            !id_map_set(&interval->types[type].positions, stack, position)) {
            return BATCH_NO_MEMORY;
        }
    }
    int64_t *values = interval->types[type].sums.items[position].values;
    struct push_type description = push_type_at(type);
    struct kind_columns columns = recording->layout.columns[description.kind];
    for (size_t i = 0; i < description.column_count; i++) {
        uint64_t value = sample_value(
            &recording->sample, description.columns[i].is_count ? columns.count : columns.value);
        values[i] = saturated_sum(values[i], model_clamp((int64_t)value));
    }
    return recording->tables.model->failed ? BATCH_NO_MEMORY : BATCH_READ;
}

bool interval_add_batch(struct interval *interval, struct recording_stream *stream)
{
    struct recording *recording = &stream->recording;
    struct wire encoded;
    while (stream->status == BATCH_READ && batch_next_sample(&stream->reader.fields, &encoded)) {
        stream->status = sample_decode(&recording->sample, encoded);
        if (stream->status != BATCH_READ) {
            break;
        }
        const struct model *model = recording->tables.model;
        uint32_t context = pprof_context(&recording->tables, &recording->sample, 0);
        int type = push_type_of(model, event_kind_numbered(sample_kind(encoded)),
                                model_context_at(model, context));
        if (type < push_type_count()) {
            stream->status = add_sample(interval, type, recording);
        }
    }
    return stream->status == BATCH_READ;
}

void interval_release(struct interval *interval)
{
    for (int type = 0; type < push_type_count(); type++) {
        id_map_release(&interval->types[type].positions);
        free(interval->types[type].sums.items);
    }
    *interval = (struct interval){0};
}
