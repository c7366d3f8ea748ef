#include "analyzer/input/thinning/time_steps.h"

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/model/cut_second.h"
#include "profile/latency_buckets.h"

#include <stdlib.h>

enum {
    BUCKETS_PER_SPARE_EVENT = 16,
    SPARE_EVENTS_PER_SCHEDULE = 2
};

/* Whether the second span follows the first without a gap, and in the same step of time. */
static bool may_join(struct span first, struct span second, int64_t step_ns, struct span window)
{
    struct span both = {first.start_ns, second.end_ns - 1};
    return second.start_ns >= first.start_ns && second.start_ns <= first.end_ns + NS_PER_SECOND &&
           second.end_ns >= first.end_ns && first.start_ns / step_ns == second.start_ns / step_ns &&
           side_of_window(window, both) >= 0;
}

static int64_t sum_if_known(int64_t first, int64_t second)
{
    return first < 0 || second < 0 ? UNKNOWN_AMOUNT : saturated_sum(first, second);
}

static struct span span_of(const struct record *record)
{
    return (struct span){record->start_ns, record->start_ns + record->length_ns};
}

static size_t join_schedules(struct model *model, int64_t step_ns, struct span window)
{
    struct record *records = model->records[RECORD_SCHEDULE].items;
    struct key_index latest = {0};
    size_t kept = 0;
    for (size_t i = 0; i < model->records[RECORD_SCHEDULE].count; i++) {
        struct record record = records[i];
        uint32_t open = key_index_value(&latest, record.context);
        if (open != NO_POSITION &&
            may_join(span_of(&records[open]), span_of(&record), step_ns, window)) {
            records[open].length_ns = model_clamp(span_of(&record).end_ns - records[open].start_ns);
            for (size_t column = 0; column < MAX_RECORD_NUMBERS; column++) {
                records[open].numbers[column] =
                    sum_if_known(records[open].numbers[column], record.numbers[column]);
            }
        } else {
            model->failed |= !key_index_set_value(&latest, record.context, (uint32_t)kept);
            records[kept++] = record;
        }
    }
    key_index_release(&latest);
    return model->records[RECORD_SCHEDULE].count = kept;
}

static void add_figures(struct request_stats *sum, const struct request_stats *later)
{
    sum->length_ns = model_clamp(later->time_ns - request_stats_span(sum).start_ns);
    sum->time_ns = later->time_ns;
    sum->count = model_clamp(sum->count + later->count);
    sum->errors = model_clamp(sum->errors + later->errors);
    sum->latency_ns = saturated_sum(sum->latency_ns, later->latency_ns);
    sum->max_latency_ns =
        later->max_latency_ns > sum->max_latency_ns ? later->max_latency_ns : sum->max_latency_ns;
    sum->cpu_ns = sum_if_known(sum->cpu_ns, later->cpu_ns);
    sum->alloc_bytes = sum_if_known(sum->alloc_bytes, later->alloc_bytes);
    sum->cpu_squares += later->cpu_squares;
    sum->alloc_squares += later->alloc_squares;
    sum->async_count = saturated_sum(sum->async_count, later->async_count);
    sum->unfollowed_ns = saturated_sum(sum->unfollowed_ns, later->unfollowed_ns);
}

/* Adds each entry that joins an earlier one to the first of those, and chains them in `next`. */
static void link_figures(struct model *model, int64_t step_ns, struct span window, uint32_t *next,
                         bool *has_joined)
{
    struct request_stats *figures = model->request_stats.items;
    struct key_index firsts = {0};
    struct key_index lasts = {0};
    for (uint32_t i = 0; i < model->request_stats.count && !model->failed; i++) {
        uint64_t key = key_of_pair(figures[i].context, figures[i].process);
        uint32_t first = key_index_value(&firsts, key);
        has_joined[i] =
            first != NO_POSITION && may_join(request_stats_span(&figures[first]),
                                             request_stats_span(&figures[i]), step_ns, window);
        if (has_joined[i]) {
            add_figures(&figures[first], &figures[i]);
            next[key_index_value(&lasts, key)] = i;
        } else {
            model->failed |= !key_index_set_value(&firsts, key, i);
        }
        model->failed |= !key_index_set_value(&lasts, key, i);
    }
    key_index_release(&firsts);
    key_index_release(&lasts);
}

static size_t join_figures(struct model *model, int64_t step_ns, struct span window)
{
    struct request_stats *figures = model->request_stats.items;
    struct arena scratch = {0};
    uint32_t *next = ARENA_NEW(&scratch, uint32_t, model->request_stats.count);
    bool *has_joined = ARENA_NEW(&scratch, bool, model->request_stats.count);
    model->failed |= scratch.failed;
    link_figures(model, step_ns, window, next, has_joined);
    struct latency_count *old = model->latency_counts.items;
    model->latency_counts = (__typeof__(model->latency_counts)){0};
    int64_t counts[LATENCY_BUCKET_COUNT] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < model->request_stats.count && !model->failed; i++) {
        if (has_joined[i]) {
            continue;
        }
        int64_t lowest = LATENCY_BUCKET_COUNT;
        int64_t highest = 0;
        size_t part = i;
        do {
            for (size_t j = 0; j < figures[part].bucket_count; j++) {
                struct latency_count each = old[figures[part].first_bucket + j];
                counts[each.bucket] = model_clamp(counts[each.bucket] + each.count);
                lowest = each.bucket < lowest ? each.bucket : lowest;
                highest = each.bucket > highest ? each.bucket : highest;
            }
            part = next[part];
        } while (part != 0);
        struct request_stats *sum = &figures[kept++];
        *sum = figures[i];
        sum->first_bucket = (uint32_t)model->latency_counts.count;
        for (int64_t bucket = lowest; bucket <= highest; counts[bucket++] = 0) {
            model->failed |=
                counts[bucket] > 0 && !ARRAY_APPEND(&model->latency_counts,
                                                    (struct latency_count){bucket, counts[bucket]});
        }
        sum->bucket_count = (uint32_t)model->latency_counts.count - sum->first_bucket;
    }
    model->request_stats.count = kept;
    free(old);
    arena_release(&scratch);
    return model->latency_counts.count;
}

/* Lengthens the step until the series has at most `limit` items, or no longer gets shorter. */
static void fit(struct series *series, size_t count, size_t limit, struct model *model,
                struct span window, size_t (*join)(struct model *, int64_t, struct span))
{
    if (count <= limit || count <= series->count + series->count / 2) {
        return;
    }
    series->step_ns = series->step_ns > 0 ? series->step_ns : 2 * NS_PER_SECOND;
    series->count = join(model, series->step_ns, window);
    while (series->count > limit * 3 / 4 && !model->failed) {
        count = series->count;
        series->count = join(model, 2 * series->step_ns, window);
        series->step_ns *= series->count < count ? 2 : 1;
        if (series->count > count * 9 / 10) {
            break;
        }
    }
}

void time_steps_fit(struct time_steps *steps, struct model *model, const struct thinning_plan *plan)
{
    fit(&steps->schedules, model->records[RECORD_SCHEDULE].count,
        plan->spare_count / SPARE_EVENTS_PER_SCHEDULE, model, plan->window, join_schedules);
    fit(&steps->figures, model->latency_counts.count, plan->spare_count * BUCKETS_PER_SPARE_EVENT,
        model, plan->window, join_figures);
    if (steps->figures.step_ns > model->thinned.step_ns) {
        model->thinned.step_ns = steps->figures.step_ns;
    }
}
