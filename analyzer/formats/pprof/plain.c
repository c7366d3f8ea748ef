#include "analyzer/formats/pprof/plain.h"

#include "analyzer/engine/model/checkpoint.h"

#include <string.h>

struct known_type {
    const char *value_type;
    const char *count_type; /* or NULL */
    enum event_kind kind;
    enum tlab tlab;
};

/* What async-profiler and Pyroscope call the types that EVENT_KINDS has under Go's names. */
static const struct known_type OTHER_NAMES[] = {
    {"allocations", NULL, EVENT_ALLOC, TLAB_UNKNOWN},
    {"alloc_in_new_tlab_bytes", "alloc_in_new_tlab_objects", EVENT_ALLOC, TLAB_INSIDE},
    {"alloc_outside_tlab_bytes", "alloc_outside_tlab_objects", EVENT_ALLOC, TLAB_OUTSIDE},
    {"locks", NULL, EVENT_LOCK, TLAB_UNKNOWN},
};

static const struct known_unit {
    const char *name;
    enum unit unit;
    int64_t factor;
} KNOWN_UNITS[] = {
    {"count", UNIT_COUNT, 1}, /* also stands for every unit that is not listed */
    {"nanoseconds", UNIT_NANOSECONDS, 1},
    {"microseconds", UNIT_NANOSECONDS, NS_PER_MICROSECOND},
    {"milliseconds", UNIT_NANOSECONDS, NS_PER_MILLISECOND},
    {"seconds", UNIT_NANOSECONDS, NS_PER_SECOND},
    {"bytes", UNIT_BYTES, 1},
};

/* Where one kind of event lies among a Sample's values. */
struct series {
    struct known_type type;
    size_t value_column;
    size_t count_column;
    int64_t factor;
    int64_t period; /* the value of one sample, or 0 */
};

struct plain_file {
    struct pprof_tables tables;
    const Pprof__Profile *profile;
    struct series series[EVENT_KIND_COUNT + COUNT_OF(OTHER_NAMES)];
    size_t series_count;
    size_t samples_column;
    int64_t time_ns;
    bool has_negative_values;
};

static void add_series(struct plain_file *file, struct known_type type, size_t column)
{
    if (column == NO_COLUMN) {
        return;
    }
    const Pprof__ValueType *value_type = file->profile->sample_type[column];
    const struct known_unit *unit = &KNOWN_UNITS[0];
    for (size_t i = 0; i < COUNT_OF(KNOWN_UNITS); i++) {
        if (strcmp(pprof_text(&file->tables, value_type->unit), KNOWN_UNITS[i].name) == 0) {
            unit = &KNOWN_UNITS[i];
        }
    }
    const Pprof__ValueType *period_type = file->profile->period_type;
    bool has_period = period_type && period_type->unit == value_type->unit;
    file->series[file->series_count++] = (struct series){
        .type = type,
        .value_column = column,
        .count_column = pprof_column(&file->tables, type.count_type),
        .factor = unit->factor,
        .period = has_period ? file->profile->period : unit->unit == UNIT_COUNT,
    };
    model_set_unit(file->tables.model, type.kind, unit->unit);
}

static void choose_series(struct plain_file *file)
{
    const Pprof__Profile *profile = file->profile;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const struct event_kind_description *row = &EVENT_KINDS[kind];
        struct known_type type = {row->value_column, row->count_column, kind, TLAB_UNKNOWN};
        if (row->shape != SHAPE_COPY) {
            add_series(file, type, pprof_column(&file->tables, type.value_type));
        }
    }
    for (size_t i = 0; i < COUNT_OF(OTHER_NAMES); i++) {
        add_series(file, OTHER_NAMES[i], pprof_column(&file->tables, OTHER_NAMES[i].value_type));
    }
    if (file->series_count == 0) { /* the default type takes the place of CPU time */
        size_t column =
            pprof_column(&file->tables, pprof_text(&file->tables, profile->default_sample_type));
        column = column == NO_COLUMN ? profile->n_sample_type - 1 : column;
        add_series(file, (struct known_type){.kind = EVENT_CPU}, column);
        file->tables.model->events[EVENT_CPU].title =
            pprof_text(&file->tables, profile->sample_type[column]->type);
    }
    file->samples_column =
        file->series_count == 1 ? pprof_column(&file->tables, "samples") : NO_COLUMN;
}

static int64_t value_at(const struct decoded_sample *sample, size_t column)
{
    return column == NO_COLUMN ? 0 : (int64_t)sample->values.items[column];
}

static void add_sample(struct plain_file *file, const struct decoded_sample *sample)
{
    struct model *model = file->tables.model;
    uint32_t stack =
        pprof_stack(&file->tables, sample->location_ids.items, sample->location_ids.count);
    uint32_t labelled = pprof_context(&file->tables, sample, 0);
    for (size_t i = 0; i < file->series_count; i++) {
        const struct series *series = &file->series[i];
        struct label side = {KEY_TLAB, tlab_string(series->type.tlab), 0};
        int64_t value = value_at(sample, series->value_column);
        int64_t samples = value_at(sample, file->samples_column);
        samples = samples <= 0 && series->period > 0 ? value / series->period : samples;
        struct event event = {
            .time_ns = file->time_ns,
            .value = saturated_product(value, series->factor),
            .count = value_at(sample, series->count_column),
            .samples = samples > 0 && samples < UINT32_MAX ? (uint32_t)samples : 1,
            .stack = stack,
            .context = series->type.tlab ? model_context_with(model, labelled, side) : labelled,
        };
        file->has_negative_values |= value < 0;
        model_add_event(model, series->type.kind, event);
    }
}

static enum batch_status add_samples(struct plain_file *file, struct batch_reader *reader)
{
    struct decoded_sample sample = {0};
    enum batch_status status = BATCH_READ;
    for (struct wire encoded; status == BATCH_READ && batch_next_sample(reader, &encoded);) {
        status = sample_decode(&sample, encoded);
        if (status == BATCH_READ && sample.values.count == file->profile->n_sample_type) {
            add_sample(file, &sample);
        } else if (status == BATCH_READ) {
            status = BATCH_INVALID;
        }
    }
    sample_release(&sample);
    return file->tables.has_dangling_id ? BATCH_INVALID : status;
}

enum batch_status plain_profile_add(struct batch_reader *reader, struct model *model,
                                    const char *path)
{
    const Pprof__Profile *profile = reader->profile;
    if (profile->n_sample_type == 0 || profile->n_string_table == 0) {
        return BATCH_INVALID;
    }
    struct plain_file file = {.tables.model = model, .profile = profile};
    /* Profiles without a time follow one another, so that their durations add up. */
    int64_t start_ns = profile->time_nanos;
    if (start_ns <= 0 && model->spans.count > 0) {
        start_ns = model->spans.items[model->spans.count - 1].end_ns;
    }
    file.time_ns = saturated_sum(start_ns, profile->duration_nanos);
    pprof_tables_add(&file.tables, profile);
    choose_series(&file);
    struct checkpoint before = checkpoint_take(model);
    enum batch_status status = add_samples(&file, reader);
    if (status == BATCH_READ) {
        model->is_untimed = true;
        model->has_epoch |= profile->time_nanos > 0;
        model_add_span(model, start_ns, file.time_ns);
        for (size_t i = 0; i < file.series_count; i++) {
            if (EVENT_KINDS[file.series[i].type.kind].shape == SHAPE_SNAPSHOT) {
                model_add_snapshot(model, file.series[i].type.kind, file.time_ns);
            }
        }
    } else {
        checkpoint_restore(&before, model);
    }
    if (file.has_negative_values) {
        model_warn(model, "%s has negative values, which are left out.", path);
    }
    pprof_tables_release(&file.tables);
    return status;
}
