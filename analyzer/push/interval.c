#include "analyzer/push/interval.h"

#include <stdlib.h>
#include <string.h>

/* Pyroscope cuts the leaf end off a deeper stack, which would move its self time. */
enum {
    MAX_STACK_DEPTH = 1000
};

const struct push_type_description PUSH_TYPES[PUSH_TYPE_COUNT] = {
    [PUSH_CPU] = {"process_cpu",
                  "cpu",
                  "nanoseconds",
                  FACT_CPU_INTERVAL,
                  1,
                  {{"cpu", "nanoseconds", FORMAT_CPU}}},
    [PUSH_WALL] = {"wall",
                   "wall",
                   "nanoseconds",
                   FACT_WALL_INTERVAL,
                   1,
                   {{"wall", "nanoseconds", FORMAT_WALL}}},
    [PUSH_ALLOC_INSIDE] = {"memory",
                           "space",
                           "bytes",
                           FACT_ALLOC_INTERVAL,
                           2,
                           {{"alloc_in_new_tlab_objects", "count", FORMAT_ALLOC_OBJECTS},
                            {"alloc_in_new_tlab_bytes", "bytes", FORMAT_ALLOC_SPACE}}},
    [PUSH_ALLOC_OUTSIDE] = {"memory",
                            "space",
                            "bytes",
                            FACT_ALLOC_INTERVAL,
                            2,
                            {{"alloc_outside_tlab_objects", "count", FORMAT_ALLOC_OBJECTS},
                             {"alloc_outside_tlab_bytes", "bytes", FORMAT_ALLOC_SPACE}}},
    [PUSH_LIVE] = {"memory",
                   "space",
                   "bytes",
                   FACT_ALLOC_INTERVAL,
                   2,
                   {{"inuse_objects", "count", FORMAT_INUSE_OBJECTS},
                    {"inuse_space", "bytes", FORMAT_INUSE_SPACE}}},
    [PUSH_MONITORS] = {"mutex",
                       "mutex",
                       "count",
                       NULL,
                       2,
                       {{"contentions", "count", FORMAT_CONTENTIONS},
                        {"delay", "nanoseconds", FORMAT_DELAY}}},
    [PUSH_PARKS] = {"block",
                    "block",
                    "count",
                    NULL,
                    2,
                    {{"contentions", "count", FORMAT_CONTENTIONS},
                     {"delay", "nanoseconds", FORMAT_DELAY}}},
};

/* The agent records a park only on a lock of java.util.concurrent, and under that lock's class. */
static bool is_park(const char *class_name)
{
    static const char LOCKS[] = "java.util.concurrent.locks.";
    return strncmp(class_name, LOCKS, strlen(LOCKS)) == 0 ||
           strcmp(class_name, "java.util.concurrent.Semaphore") == 0;
}

/* PUSH_TYPE_COUNT for a sample that Pyroscope has no type for. */
static enum push_type type_of(uint64_t kind, struct recording *recording)
{
    const struct model *model = recording->tables.model;
    uint32_t context_id = pprof_context(&recording->tables, &recording->sample, 0);
    const struct context *context = model_context_at(model, context_id);
    switch (kind) {
    case PPROF__SAMPLE_KIND__SAMPLE_KIND_CPU:
        return PUSH_CPU;
    case PPROF__SAMPLE_KIND__SAMPLE_KIND_WALL:
        return PUSH_WALL;
    case PPROF__SAMPLE_KIND__SAMPLE_KIND_ALLOC:
        return context->tlab == TLAB_OUTSIDE ? PUSH_ALLOC_OUTSIDE : PUSH_ALLOC_INSIDE;
    case PPROF__SAMPLE_KIND__SAMPLE_KIND_LIVE:
        return PUSH_LIVE;
    case PPROF__SAMPLE_KIND__SAMPLE_KIND_LOCK:
        return is_park(model_text(model, context->class_name)) ? PUSH_PARKS : PUSH_MONITORS;
    default:
        return PUSH_TYPE_COUNT;
    }
}

static uint32_t stack_of(struct recording *recording)
{
    struct model *model = recording->tables.model;
    const struct number_list *locations = &recording->sample.location_ids;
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

static enum batch_status add_sample(struct interval *interval, enum push_type type,
                                    struct recording *recording)
{
    uint32_t stack = stack_of(recording);
    if (recording->tables.has_dangling_id || recording->sample.values.count < FORMAT_VALUE_COUNT) {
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
    for (size_t i = 0; i < PUSH_TYPES[type].column_count; i++) {
        uint64_t value = recording->sample.values.items[PUSH_TYPES[type].columns[i].source];
        values[i] = saturated_sum(values[i], model_clamp((int64_t)value));
    }
    return recording->tables.model->failed ? BATCH_NO_MEMORY : BATCH_READ;
}

bool interval_add_batch(struct interval *interval, struct recording_stream *stream)
{
    struct recording *recording = &stream->recording;
    struct wire encoded;
    while (stream->status == BATCH_READ && batch_next_sample(&stream->reader, &encoded)) {
        stream->status = sample_decode(&recording->sample, encoded);
        enum push_type type = stream->status == BATCH_READ
                                  ? type_of(sample_kind(encoded), recording)
                                  : PUSH_TYPE_COUNT;
        if (type != PUSH_TYPE_COUNT) {
            stream->status = add_sample(interval, type, recording);
        }
    }
    return stream->status == BATCH_READ;
}

void interval_clear(struct interval *interval)
{
    for (int type = 0; type < PUSH_TYPE_COUNT; type++) {
        id_map_release(&interval->types[type].positions);
        free(interval->types[type].sums.items);
    }
    *interval = (struct interval){0};
}
