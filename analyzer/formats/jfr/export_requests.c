/* Writes the kept requests, and the figures of all requests, which the kept ones cannot give. */
#include <math.h>

#include "analyzer/engine/model/builder.h"
#include "analyzer/formats/jfr/export.h"
#include "analyzer/formats/request_selection.h"
#include "profile/latency_buckets.h"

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

/* It is text, as JDK 17's `jfr print` fails on an array in an event. */
static void add_histogram(struct jfr_output *output, const struct request_stats *stats)
{
    struct arena arena = {0};
    const size_t max_pair_size = sizeof(" 9223372036854775807:9223372036854775807");
    char *text = ARENA_NEW(&arena, char, stats->bucket_count *max_pair_size + 1);
    size_t length = 0;

    for (uint32_t i = 0; text && i < stats->bucket_count; i++) {
        struct latency_count bucket = output->model->latency_counts.items[stats->first_bucket + i];
        length +=
            (size_t)snprintf(text + length, max_pair_size, "%s%llu:%lld", i ? " " : "",
                             (unsigned long long)latency_bucket_start_ns((uint32_t)bucket.bucket),
                             (long long)bucket.count);
    }
    output->failed |= !text;
    jfr_writer_string(output->writer, text);
    arena_release(&arena);
}

static void add_statistics(struct jfr_output *output, const struct request_stats *stats)
{
    int64_t name = export_name(output, model_context_at(output->model, stats->context));

    jfr_writer_event(output->writer, JFR_REQUEST_STATISTICS);
    JFR_WRITE(output->writer, export_ticks(output, stats->time_ns - stats->length_ns),
              stats->length_ns, name, stats->count, stats->errors, stats->latency_ns,
              stats->max_latency_ns, known_or_missing(stats->cpu_ns),
              known_or_missing(stats->alloc_bytes), root_of(stats->cpu_squares),
              root_of(stats->alloc_squares), stats->async_count, stats->unfollowed_ns);
    add_histogram(output, stats);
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
