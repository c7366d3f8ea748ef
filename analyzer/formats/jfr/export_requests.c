/* Writes the kept requests, and the figures of all requests, which the kept ones cannot give. */
#include <math.h>

#include "analyzer/engine/model/builder.h"
#include "analyzer/formats/jfr/export.h"
#include "analyzer/formats/request_selection.h"

/* What the JDK's tools show as "N/A". */
#define MISSING_NUMBER INT64_MIN

static int64_t known_or_missing(int64_t amount)
{
    return amount < 0 ? MISSING_NUMBER : amount;
}

static int64_t root_of(double squares)
{
    return squares > 0 ? llround(fmin(sqrt(squares), (double)MODEL_TIME_LIMIT)) : 0;
}

static int64_t export_name(struct jfr_output *output, const struct context *context)
{
    uint32_t name = context_label(context, KEY_REQUEST);

    return export_text(output, JFR_SYMBOL, model_text(output->model, name));
}

static void add_request(struct jfr_output *output, const struct record *request)
{
    const struct context *context = model_context_at(output->model, request->context);
    int64_t thread = export_thread(output, context->thread);
    int64_t name = export_name(output, context);

    jfr_writer_event(output->writer, JFR_REQUEST);
    JFR_WRITE(output->writer, export_ticks(output, request->start_ns), request->length_ns, thread,
              name, request->request, context_label(context, KEY_ERROR) != 0,
              known_or_missing(request->numbers[REQUEST_CPU]),
              known_or_missing(request->numbers[REQUEST_ALLOC]));
    jfr_writer_string(output->writer,
                      request->text ? model_text(output->model, request->text) : NULL);
}

static void add_statistics(struct jfr_output *output, const struct request_stats *stats)
{
    int64_t name = export_name(output, model_context_at(output->model, stats->context));

    jfr_writer_event(output->writer, JFR_REQUEST_STATISTICS);
    JFR_WRITE(output->writer, export_ticks(output, stats->time_ns - stats->length_ns),
              stats->length_ns, name, stats->count, stats->errors, stats->latency_ns,
              stats->max_latency_ns, known_or_missing(stats->cpu_ns),
              known_or_missing(stats->alloc_bytes), root_of(stats->cpu_squares),
              root_of(stats->alloc_squares), stats->async_count, stats->unfollowed_ns,
              stats->bucket_count);
    for (uint32_t i = 0; i < stats->bucket_count; i++) {
        struct latency_count bucket = output->model->latency_counts.items[stats->first_bucket + i];
        JFR_WRITE(output->writer, bucket.bucket, bucket.count);
    }
}

void export_requests(struct jfr_output *output)
{
    const struct model *model = output->model;

    for (size_t i = 0; i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        if (export_has_request(output->view, request)) {
            add_request(output, request);
        }
    }
    for (size_t i = 0; i < model->request_stats.count; i++) {
        const struct request_stats *stats = &model->request_stats.items[i];
        if (export_has_statistics(output->view, stats)) {
            add_statistics(output, stats);
        }
    }
}
