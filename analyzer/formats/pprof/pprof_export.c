/* A plain pprof file, with none of a recording's extensions. */
#include "analyzer/engine/stats/tally.h"
#include "analyzer/formats/export_format.h"
#include "analyzer/formats/pprof/gzip_writer.h"
#include "analyzer/formats/pprof/pprof_writer.h"
#include "analyzer/formats/pprof/sample_types.h"
#include "profile/format.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_TYPES = MAX_EVENT_COLUMNS + 1
};

struct writer {
    struct pprof_writer pprof;
    size_t value_columns[MAX_METRICS]; /* a metric's count comes just before its value */
    size_t samples_column;             /* the first with one metric, and else the last */
};

static bool is_exported(const struct view *view, enum metric metric)
{
    enum event_kind kind = metric_kind(metric);
    return !metric_describe(metric).adds_counts &&
           (kind == metric_kind(view->metric) ||
            (!view->selection->has_metric && view->model->events[kind].length > 0));
}

static void put_header(struct writer *writer, const struct view *view)
{
    const struct model *model = view->model;
    if (view->selection->has_metric) {
        writer->samples_column = pprof_put_type(&writer->pprof, "samples", "count");
    }
    for (int metric = 0; metric < metric_count(); metric++) {
        if (is_exported(view, metric)) {
            if (metric_row(metric)->count_column) {
                pprof_put_type(&writer->pprof, metric_row(metric)->count_column, "count");
            }
            writer->value_columns[metric] = pprof_put_type(
                &writer->pprof, metric_row(metric)->value_column, metric_unit_name(model, metric));
        }
    }
    if (!view->selection->has_metric) {
        writer->samples_column = pprof_put_type(&writer->pprof, "samples", "count");
    }
    int64_t comment = pprof_put_string(&writer->pprof, EXPORT_COMMENT);
    const char *main_type = metric_describe(view->metric).adds_counts
                                ? metric_row(view->metric)->count_column
                                : metric_row(view->metric)->value_column;
    Pprof__ValueType period_type = pprof_value_type(&writer->pprof, "cpu", "nanoseconds");
    pprof_put(&writer->pprof,
              (Pprof__Profile){.time_nanos = model->has_epoch ? view->window.start_ns : 0,
                               .duration_nanos = model_recorded_ns(model, view->window),
                               .n_comment = 1,
                               .comment = &comment,
                               .period_type = &period_type,
                               .period = model_fact_number(model, FACT_CPU_INTERVAL),
                               .default_sample_type = pprof_put_string(&writer->pprof, main_type)});
}

static Pprof__Label make_label(struct writer *writer, struct label label)
{
    const struct model *model = writer->pprof.model;
    Pprof__Label out = PPROF__LABEL__INIT;
    out.key = pprof_put_string(&writer->pprof, model_text(model, label.key));
    if (label.number_unit) {
        out.num = strtoll(model_text(model, label.value), NULL, 10);
        out.num_unit = pprof_put_string(&writer->pprof, model_text(model, label.number_unit));
    } else {
        out.str = pprof_put_string(&writer->pprof, model_text(model, label.value));
    }
    return out;
}

/* Both lists have room for MAX_LABELS and the thread's name. Returns how many there are. */
static size_t make_labels(struct writer *writer, const struct context *context,
                          Pprof__Label *labels, Pprof__Label **pointers)
{
    uint32_t thread_name = model_label(writer->pprof.model, context, KEY_THREAD);
    size_t count = 0;
    if (thread_name) {
        labels[count++] = make_label(writer, (struct label){KEY_THREAD, thread_name, 0});
    }
    for (uint32_t i = 0; i < context->label_count; i++) {
        labels[count++] = make_label(writer, context->labels[i]);
    }
    for (size_t i = 0; i < count; i++) {
        pointers[i] = &labels[i];
    }
    return count;
}

/* A reader takes the samples of one Sample to weigh the same, so unlike ones are kept apart. */
struct sample_key {
    uint32_t stack;
    uint32_t context;
    int32_t magnitude; /* of the weight of one sample */
};

static void put_sample(struct writer *writer, const struct view *view, struct sample_key key,
                       const struct tally *sum)
{
    int64_t values[MAX_TYPES] = {0};
    values[writer->samples_column] = isnan(tally_samples(sum)) ? 0 : llround(sum->samples);
    size_t column = writer->value_columns[view->metric];
    values[column] = llround(sum->value);
    if (metric_row(view->metric)->count_column) {
        values[column - 1] = llround(sum->count);
    }
    Pprof__Label labels[MAX_LABELS + 1];
    Pprof__Label *label_pointers[MAX_LABELS + 1];
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_value = writer->pprof.type_count;
    sample.value = values;
    sample.n_label =
        make_labels(writer, model_context_at(view->model, key.context), labels, label_pointers);
    sample.label = label_pointers;
    pprof_put_sample(&writer->pprof, view_stack(view, key.stack), sample);
}

static void put_samples(struct writer *writer, const struct view *view)
{
    struct interner keys = {0};
    ARRAY(struct tally) sums = {0};
    struct sample sample;
    struct cursor cursor = view_cursor(view);
    while (!writer->pprof.arena.failed && cursor_next(&cursor, &sample)) {
        struct sample_key key = {sample.stack, cursor.events->context[sample.index],
                                 ilogb(sample.value / fmax(1, sample.samples))};
        struct tally tally = tally_of(&cursor, &sample);
        uint32_t id = interner_add(&keys, &key, sizeof key);
        if (id < sums.count) {
            tally_add(&sums.items[id], &tally);
        } else {
            writer->pprof.arena.failed = id == NO_ID || !ARRAY_APPEND(&sums, tally);
        }
    }
    for (size_t id = 0; id < sums.count && !writer->pprof.arena.failed; id++) {
        const struct sample_key *key = keys.keys.items[id].bytes;
        put_sample(writer, view, *key, &sums.items[id]);
    }
    free(sums.items);
    interner_release(&keys);
}

static bool write_pprof(const struct view *view, FILE *out, struct error *error)
{
    struct writer writer = {0};
    struct gzip_writer gzip;
    gzip_writer_start(&gzip);
    pprof_writer_start(&writer.pprof, view->model, &gzip.input);
    put_header(&writer, view);
    for (int metric = 0; metric < metric_count(); metric++) {
        struct view each = view_with_metric(view, metric);
        if (is_exported(view, metric)) {
            put_samples(&writer, &each);
        }
    }
    bool has_memory = pprof_writer_finish(&writer.pprof);
    struct buffer file = gzip_writer_finish(&gzip);
    has_memory &= !file.failed;
    if (has_memory) {
        fwrite(file.bytes.items, 1, file.bytes.count, out);
    }
    buffer_release(&file);
    return has_memory || error_out_of_memory(error);
}

static const char *left_out(const struct view *view)
{
    return metric_unit(view->model, view->metric) == UNIT_NUMBER
               ? "pprof has only whole numbers, so the input's fractions are rounded."
               : NULL;
}

const struct export_format pprof_export = {
    .name = "pprof",
    .extension = ".pb.gz",
    .is_binary = true,
    .takes_all_metrics = true,
    .write = write_pprof,
    .left_out = left_out,
};
