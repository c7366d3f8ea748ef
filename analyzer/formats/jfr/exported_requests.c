/* Reads the requests and their figures back from a file that export_requests.c wrote. */
#include <stdlib.h>

#include "analyzer/engine/model/requests.h"
#include "analyzer/formats/jfr/handlers.h"
#include "analyzer/formats/jfr/merge.h"
#include "jfr/jdk_types.h"
#include "profile/latency_buckets.h"

#define DECIMAL 10

uint32_t merge_exported_request(struct merge *merge, int64_t id)
{
    /* An id means something only within its file. */
    uint64_t key = key_of_pair((uint32_t)merge->file + 1, (uint32_t)id);

    return id > 0 ? model_request(merge->model, key) : 0;
}

static uint32_t name_of(struct merge *merge, struct jfr_value event)
{
    uint32_t name = merge_string(merge, jfr_value_member(event, "name"));

    return name ? name : model_string(merge->model, "[unknown]");
}

static int64_t known_or_not(int64_t amount)
{
    return amount < 0 ? UNKNOWN_AMOUNT : amount;
}

static void handle_request(struct merge *merge, struct jfr_value event)
{
    struct model *model = merge->model;
    struct label_list labels = {.thread =
                                    merge_thread(merge, jfr_value_member(event, "eventThread"))};

    label_list_add(&labels, (struct label){KEY_REQUEST, name_of(merge, event), 0});
    if (jfr_value_integer(event, "failed", 0)) {
        label_list_add(&labels, (struct label){KEY_ERROR, model_string(model, "true"), 0});
    }
    struct record record = {
        .start_ns = jfr_value_time_ns(event, "startTime", 0),
        .length_ns = jfr_value_span_ns(event, "duration", 0),
        .numbers = {[REQUEST_CPU] = known_or_not(jfr_value_span_ns(event, "cpuTime", -1)),
                    [REQUEST_ALLOC] = known_or_not(jfr_value_integer(event, "allocated", -1))},
        .text = merge_string(merge, jfr_value_member(event, "traceId")),
        .context = model_context(model, &labels),
        .request = merge_exported_request(merge, jfr_value_integer(event, "id", 0)),
    };
    model_add_record(model, RECORD_REQUEST, record);
}

/* The text has a pair for each bucket: its shortest time, a colon, and its count. */
static void add_histogram(struct model *model, struct jfr_value event)
{
    char text[LATENCY_BUCKET_COUNT * sizeof(" 140737488355328:9223372036854775807")];
    char *rest = text;

    text[jfr_value_text(jfr_value_member(event, "latencies"), text, sizeof(text) - 1)] = '\0';
    for (;;) {
        uint64_t start_ns = strtoull(rest, &rest, DECIMAL);
        if (*rest != ':') {
            return;
        }
        model_add_latency(model, latency_bucket(start_ns), strtoll(rest + 1, &rest, DECIMAL));
    }
}

static double square(int64_t root)
{
    return (double)root * (double)root;
}

static void handle_statistics(struct merge *merge, struct jfr_value event)
{
    struct request_stats stats = {
        .time_ns = jfr_value_end_ns(event),
        .length_ns = jfr_value_span_ns(event, "duration", 0),
        .count = jfr_value_integer(event, "count", 0),
        .errors = jfr_value_integer(event, "errors", 0),
        .latency_ns = model_clamp(jfr_value_span_ns(event, "latency", 0)),
        .max_latency_ns = model_clamp(jfr_value_span_ns(event, "maxLatency", 0)),
        .cpu_ns = known_or_not(jfr_value_span_ns(event, "cpuTime", -1)),
        .alloc_bytes = known_or_not(jfr_value_integer(event, "allocated", -1)),
        .cpu_squares = square(jfr_value_span_ns(event, "cpuTimeNorm", 0)),
        .alloc_squares = square(jfr_value_integer(event, "allocatedNorm", 0)),
        .async_count = model_clamp(jfr_value_integer(event, "asynchronous", 0)),
        .unfollowed_ns = model_clamp(jfr_value_span_ns(event, "unfollowed", 0)),
    };

    model_add_request_stats(merge->model, name_of(merge, event), stats);
    add_histogram(merge->model, event);
}

const struct event_handler EXPORTED_REQUEST_HANDLERS[] = {
    {JFR_REQUEST_EVENT, handle_request},
    {JFR_REQUEST_STATISTICS_EVENT, handle_statistics},
    {0},
};
