#include "analyzer/formats/pprof/plain.h"

#include "analyzer/formats/pprof/sample_types.h"
#include "analyzer/formats/weights.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_PERIOD = 1000 /* in nanoseconds or bytes; some tools write 1 for "none" */
};

/* An event, before it is known how many samples it has. */
struct plain_event {
    struct event event; /* `samples` is 0 unless the file says */
    size_t series;
};

struct plain_file {
    struct pprof_tables tables;
    const Pprof__Profile *profile;
    const char *path;
    struct series_list series;
    ARRAY(struct plain_event) events;
    int64_t time_ns;
    bool has_negative_values;
};

static int64_t value_at(const struct decoded_sample *sample, size_t column)
{
    return column == NO_COLUMN ? 0 : (int64_t)sample->values.items[column];
}

/* A shared count of samples is of use only in a Sample that has a single kind of event. */
static int64_t samples_of(const struct series_list *list, const struct series *series,
                          const struct decoded_sample *sample)
{
    if (series->samples_column != NO_COLUMN) {
        return value_at(sample, series->samples_column);
    }
    size_t kinds = 0;
    for (size_t i = 0; i < list->count; i++) {
        kinds += value_at(sample, list->items[i].value_column) != 0;
    }
    bool is_own = kinds == 1 && list->samples_column != series->value_column;
    return is_own ? value_at(sample, list->samples_column) : 0;
}

static void take_sample(struct plain_file *file, const struct decoded_sample *sample)
{
    struct model *model = file->tables.model;
    uint32_t stack =
        pprof_stack(&file->tables, sample->location_ids.items, sample->location_ids.count);
    uint32_t labelled = pprof_context(&file->tables, sample, 0);
    for (size_t i = 0; i < file->series.count; i++) {
        const struct series *series = &file->series.items[i];
        struct label side = {KEY_TLAB, tlab_string(series->tlab), 0};
        int64_t value = value_at(sample, series->value_column);
        file->has_negative_values |= value < 0;
        if (value <= 0 || !model_wants(model, series->kind)) {
            continue;
        }
        int64_t samples = samples_of(&file->series, series, sample);
        struct event event = {
            .time_ns = file->time_ns,
            .value = saturated_product(value, series->factor),
            .count = value_at(sample, series->count_column),
            .samples = samples > 0 && samples < UINT32_MAX ? (uint32_t)samples : 0,
            .stack = stack,
            .context = series->tlab ? model_context_with(model, labelled, side) : labelled,
        };
        model->failed |= !ARRAY_APPEND(&file->events, ((struct plain_event){event, i}));
    }
}

static enum batch_status take_samples(struct plain_file *file, struct batch_reader *reader)
{
    struct decoded_sample sample = {0};
    enum batch_status status = BATCH_READ;
    for (struct wire encoded;
         status == BATCH_READ && batch_next_sample(&reader->fields, &encoded);) {
        status = sample_decode(&sample, encoded);
        if (status == BATCH_READ && sample.values.count == file->profile->n_sample_type) {
            take_sample(file, &sample);
        } else if (status == BATCH_READ) {
            status = BATCH_INVALID;
        }
    }
    sample_release(&sample);
    return file->tables.has_dangling_id ? BATCH_INVALID : status;
}

static bool is_our_export(struct plain_file *file)
{
    return file->profile->n_comment == 1 &&
           strcmp(pprof_text(&file->tables, file->profile->comment[0]), EXPORT_COMMENT) == 0;
}

/* The file's period in the series' unit, if it is that of this series; else 0. */
static int64_t period_of(struct plain_file *file, const struct series *series)
{
    const Pprof__ValueType *period_type = file->profile->period_type;
    const Pprof__ValueType *type = file->profile->sample_type[series->value_column];
    if (!period_type || period_type->unit != type->unit ||
        (period_type->type != type->type && (series->unit != UNIT_BYTES || series->tlab))) {
        return 0;
    }
    int64_t period = saturated_product(file->profile->period, series->factor);
    return file->profile->period > 1 && (series->unit == UNIT_COUNT || period >= MIN_PERIOD)
               ? period
               : 0;
}

/* The value of one sample, for the events that do not say how many they have; or 0. */
static int64_t value_per_sample(struct plain_file *file, const struct series *series,
                                const struct weights *weights)
{
    int64_t period = period_of(file, series);
    /* A heap profiler's period is a mean, so its values are no multiples of it. */
    if (period > 0 && (series->unit == UNIT_BYTES || weights->divisor % period == 0)) {
        return period;
    }
    bool is_estimate = series->count_column == series->value_column;
    bool is_waiting = series->kind == EVENT_LOCK && series->unit == UNIT_NANOSECONDS;
    if (is_estimate || is_waiting || is_our_export(file)) {
        return 0;
    }
    return weights_per_sample(weights, series->unit == UNIT_COUNT);
}

static void add_series(struct plain_file *file, size_t index)
{
    struct model *model = file->tables.model;
    const struct series *series = &file->series.items[index];
    struct weights weights = {0};
    for (size_t i = 0; i < file->events.count; i++) {
        const struct plain_event *each = &file->events.items[i];
        if (each->series == index && each->event.samples == 0) {
            weights_add(&weights, (double)each->event.value);
        }
    }
    int64_t per_sample = value_per_sample(file, series, &weights);
    if (weights.count > 0 && per_sample == 0) {
        model_limit_error_basis(model, series->kind, ERROR_UNKNOWN);
        int64_t type = file->profile->sample_type[series->value_column]->type;
        model_warn(model,
                   "%s does not say how many samples make up its %s, so the error is not known, "
                   "and no change is marked as significant.",
                   file->path, pprof_text(&file->tables, type));
    } else if (!is_our_export(file)) {
        model_limit_error_basis(model, series->kind, ERROR_FROM_SAMPLES);
    }
    model_set_unit(model, series->kind, series->unit);
    if (series->title) {
        model->events[series->kind].title = series->title;
    }
    for (size_t i = 0; i < file->events.count; i++) {
        struct event event = file->events.items[i].event;
        if (file->events.items[i].series != index) {
            continue;
        }
        if (event.samples == 0) { /* an object that is larger than the period is still one sample */
            event.samples = weights_samples((double)event.value, per_sample);
            event.samples = event.count > 0 && event.count < event.samples ? (uint32_t)event.count
                                                                           : event.samples;
        }
        model_add_event(model, series->kind, event);
    }
    if (EVENT_KINDS[series->kind].shape == SHAPE_SNAPSHOT) {
        model_add_snapshot(model, series->kind, file->time_ns);
    }
}

enum batch_status plain_profile_add(struct batch_reader *reader, struct model *model,
                                    const char *path)
{
    const Pprof__Profile *profile = reader->profile;
    if (profile->n_sample_type == 0 || profile->n_string_table == 0) {
        return BATCH_INVALID;
    }
    struct plain_file file = {.tables.model = model, .profile = profile, .path = path};
    /* Profiles without a time follow one another, so that their durations add up. */
    int64_t start_ns = profile->time_nanos;
    if (start_ns <= 0 && model->spans.count > 0) {
        start_ns = model->spans.items[model->spans.count - 1].end_ns;
    }
    file.time_ns = saturated_sum(start_ns, profile->duration_nanos);
    pprof_tables_add(&file.tables, profile);
    file.series = series_choose(&file.tables, profile, path);
    unsigned wanted_events = model->wanted_events;
    model->wanted_events |= model->wanted_type ? ALL_EVENTS : 0;
    enum batch_status status = take_samples(&file, reader);
    if (status == BATCH_READ && file.series.count > 0) {
        model->is_untimed = model->has_wanted_type = true;
        model->has_epoch |= profile->time_nanos > 0;
        model_add_span(model, start_ns, file.time_ns);
        for (size_t i = 0; i < file.series.count; i++) {
            add_series(&file, i);
        }
    }
    model->wanted_events = wanted_events;
    free(file.events.items);
    if (file.has_negative_values) {
        model_warn(model, "%s has negative values, which are left out.", path);
    }
    pprof_tables_release(&file.tables);
    return status;
}
