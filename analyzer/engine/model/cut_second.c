#include "analyzer/engine/model/cut_second.h"

#include "analyzer/engine/model/builder.h"

#include <string.h>

static bool holds(struct span span, int64_t time_ns)
{
    return time_ns >= span.start_ns && time_ns < span.end_ns;
}

double request_stats_share(const struct request_stats *stats, struct span bounds)
{
    if (stats->length_ns == 0) {
        return holds(bounds, stats->time_ns);
    }
    return (double)span_overlap(request_stats_span(stats), bounds) / (double)stats->length_ns;
}

static size_t first_starting_from(const struct model *model, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = model->records[RECORD_REQUEST].count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (model->records[RECORD_REQUEST].items[middle].start_ns < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_counted_in(const struct model *model, const struct record *request,
                          const struct request_stats *stats, uint32_t name)
{
    const struct context *context = model_context_at(model, request->context);
    return holds(request_stats_span(stats), request->start_ns + request->length_ns) &&
           context_label(context, KEY_REQUEST) == name &&
           (context->thread == 0 ||
            model->threads.items[context->thread].process == stats->process);
}

void cut_second_fill(struct cut_second *cut, const struct model *model,
                     const struct request_stats *stats, struct span bounds)
{
    cut->share = request_stats_share(stats, bounds);
    if (cut->share == 0 || cut->share == 1) {
        return;
    }
    memset(cut->kept, 0, sizeof cut->kept);
    memset(cut->kept_inside, 0, sizeof cut->kept_inside);
    uint32_t name = context_label(model_context_at(model, stats->context), KEY_REQUEST);
    struct span second = request_stats_span(stats);
    size_t end = first_starting_from(model, second.end_ns);
    int64_t earliest_ns = saturated_sum(second.start_ns, -model_clamp(stats->max_latency_ns));
    for (size_t i = first_starting_from(model, earliest_ns); i < end; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        if (is_counted_in(model, request, stats, name)) {
            uint32_t bucket = latency_bucket((uint64_t)request->length_ns);
            cut->kept[bucket]++;
            cut->kept_inside[bucket] += holds(bounds, request->start_ns + request->length_ns);
        }
    }
}

struct cut_count cut_second_count(const struct cut_second *cut, struct latency_count bucket)
{
    double count = (double)bucket.count;
    if (cut->share == 0 || cut->share == 1) {
        return (struct cut_count){cut->share * count, 0};
    }
    double kept = cut->kept[bucket.bucket];
    double inside = cut->kept_inside[bucket.bucket];
    /* A record's times are rounded, which can bring it here from the next bucket. */
    if (kept > count) {
        return (struct cut_count){count * inside / kept, 0};
    }
    double estimated = cut->share * (count - kept);
    return (struct cut_count){inside + estimated, estimated};
}
