#include "analyzer/engine/reports/describe.h"

#include "analyzer/engine/reports/losses.h"
#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/sites.h"
#include "profile/format.h"
#include "profile/virtual_threads.h"

#include <math.h>

#define NOTABLE_INCOMPLETE_PERCENT 1.0
#define NOTABLE_REPLICAS 1.01
#define SMALL_MARGIN_PERCENT 0.1

enum {
    FEW_SAMPLES = 30,
    MAX_NAMED_PROGRAMS = 5,
};

const char *window_text(const struct view *view, struct arena *arena)
{
    if (view->model->extent.end_ns == view->model->extent.start_ns) {
        return "";
    }
    return arena_format(arena, "%s..%s",
                        quantity_format(view_offset(view, view->window.start_ns), UNIT_OFFSET).text,
                        quantity_format(view_offset(view, view->window.end_ns), UNIT_OFFSET).text);
}

const char *amount_text(const struct view *view, double amount, struct arena *arena)
{
    enum unit unit = metric_unit(view->model, view->metric);
    struct quantity_text whole = quantity_format(amount, unit);
    double seconds = view_metric_seconds(view, view->metric);
    if (metric_is_level(view->metric) || seconds == 0 || amount == 0) {
        return arena_format(arena, "%s", whole.text);
    }
    if (unit != UNIT_NANOSECONDS) {
        return arena_format(arena, "%s (%s/s)", whole.text,
                            quantity_format(amount / seconds, unit).text);
    }
    return arena_format(arena, "%s (%s %s)", whole.text,
                        quantity_format(amount / seconds / NS_PER_SECOND, UNIT_NUMBER).text,
                        view->metric == METRIC_CPU && !view->selection->sample_type ? "cores"
                                                                                    : "threads");
}

const char *samples_text(const struct tally *sum, struct arena *arena)
{
    return isnan(tally_samples(sum))
               ? "an unknown number of samples"
               : arena_format(arena, "%s sample%s", quantity_format(sum->samples, UNIT_COUNT).text,
                              plural_s(sum->samples));
}

struct view_sum view_sum(const struct view *view, const bool *is_incomplete)
{
    struct tally sum = {0};
    double incomplete = 0;
    double by_tlab[TLAB_COUNT] = {0};
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        struct tally part = tally_of(&cursor, &sample);
        tally_add(&sum, &part);
        incomplete += is_incomplete && is_incomplete[sample.stack] ? sample.value : 0;
        by_tlab[context_tlab(sample.context)] += sample.value;
    }
    double outside = by_tlab[TLAB_OUTSIDE];
    return (struct view_sum){sum, is_incomplete ? percent_of(incomplete, sum.value) : NAN,
                             percent_of(outside, by_tlab[TLAB_INSIDE] + outside)};
}

const bool *incomplete_stacks(const struct model *model, struct arena *arena)
{
    bool *is_incomplete = ARENA_NEW(arena, bool, model->stacks.keys.count);
    for (uint32_t stack = 0; is_incomplete && stack < model->stacks.keys.count; stack++) {
        is_incomplete[stack] = stack_is_incomplete(model, stack);
    }
    return is_incomplete;
}

double gauge_sum(const struct view *view, const char *name)
{
    gauge_series series = model_gauges(view->model, name);
    double sum = series.count ? 0 : NAN;
    for (size_t i = 0; i < series.count; i++) {
        const struct gauge *gauge = &series.items[i];
        struct span span = {gauge->time_ns - gauge->length_ns, gauge->time_ns};
        if (gauge->length_ns > 0) {
            sum += (double)gauge->value * (double)span_overlap(span, view->window) /
                   (double)gauge->length_ns;
        }
    }
    return sum;
}

double gauge_peak(const struct view *view, const char *name)
{
    gauge_series series = model_gauges(view->model, name);
    double peak = NAN;
    for (size_t i = 0; i < series.count; i++) {
        const struct gauge *gauge = &series.items[i];
        peak = view_contains(view, gauge->time_ns) ? fmax(peak, (double)gauge->value) : peak;
    }
    return peak;
}

static void describe_jvms(const struct view *view, struct result *result)
{
    const struct model *model = view->model;
    const struct recorded_jvm *programs[MAX_PROGRAMS];
    size_t count = model_programs(model, view->window, programs);
    const char *list = "";
    for (size_t i = 0; i < count && i < MAX_NAMED_PROGRAMS; i++) {
        list = arena_format(&result->arena, "%s%s%s (pid %s)", list, i > 0 ? ", " : "",
                            name_of_file(model_text(model, programs[i]->main)),
                            model_text(model, programs[i]->pid));
    }
    if (count > 1) {
        result_note(result,
                    "This adds up %zu different programs: %s%s. Choose one with --label pid=N.",
                    count, list, count > MAX_NAMED_PROGRAMS ? " and more" : "");
    }
    double replicas = (double)model_recorded_ns(model, view->window) /
                      (double)model_covered_ns(model, view->window);
    if (model_has_replicas(model, view->window) && (count < 2 || replicas >= NOTABLE_REPLICAS)) {
        result_note(result,
                    "%s JVMs%s ran side by side, on average. Totals are of all; rates and the live "
                    "heap are per replica.",
                    quantity_format(replicas, UNIT_NUMBER).text,
                    count > 1 ? " of one program" : "");
    }
}

/* Says how much --own leaves out, as the percentages do not. */
static void describe_own(const struct view *view, double own_amount, struct result *result)
{
    struct view all = *view;
    all.stacks = NULL;
    double percent = percent_of(own_amount, tally_view(&all).value);
    if (percent < 100) {
        result_say(result, "That is %.1f%% of the whole; the rest has no frame of --own%s.",
                   percent, view->selection->root ? " under --root" : "");
    }
}

static void describe_slowness(const struct view *view, struct result *result)
{
    double count = round(view_requests(view, NULL).count);
    if (isinf(view->slower_than_ns)) {
        result_note(result, "No selected request ended in the window, so there is no percentile.");
    } else {
        result_note(
            result,
            "This is only of the requests that took over %s, of which %s ended in the window.",
            quantity_format(view->slower_than_ns, UNIT_NANOSECONDS).text,
            count > 0 ? quantity_format(count, UNIT_COUNT).text : "none");
    }
}

static void describe_holders(const struct model *model, struct result *result)
{
    if (model->records[RECORD_LOCK_HOLDER].count == 0 && model->has_unread_time) {
        result_note(result, "No holder of a lock was seen in the window, or near it.");
    } else if (model->records[RECORD_LOCK_HOLDER].count == 0) {
        result_note(result, "The input shows no holder of a lock. jvmprof's agent records them ten "
                            "times a second, for locks that have an owner, and JFR for monitors.");
    } else if (!model_fact(model, FACT_AGENT_VERSION)) {
        result_note(result, "JFR names only the last thread that held a monitor before the "
                            "waiter got it, and not where. Other locks have no holder.");
    }
    if (model_find_string(model, UNMOUNTED_THREADS_NAME) != NO_ID) {
        result_note(result, "The holder is not known for the waits of unmounted virtual threads, "
                            "and no deadlock among them is named.");
    }
}

uint32_t view_topics(const struct view *view)
{
    /* Causes of wall time are told apart by GC pauses too. */
    return TOPIC_OF(metric_kind(view->metric)) | (view->causes ? TOPIC_GC : 0) |
           (view_selects_requests(view) ? TOPIC_REQUESTS : 0);
}

void describe_input(const struct view *view, struct result *result)
{
    describe_input_on(view, ALL_TOPICS, result);
}

void describe_warnings(const struct model *model, uint32_t topics, struct result *result)
{
    for (size_t i = 0; i < model->warning_topics.count; i++) {
        if (model->warning_topics.items[i] & topics) {
            result_note(result, "%s", (const char *)model->warnings.keys.items[i].bytes);
        }
    }
}

static void describe_thinning(const struct model *model, struct result *result)
{
    double members = 0;
    size_t count = 0;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const struct events *events = &model->events[kind];
        for (size_t i = 0; model->thinned.kinds & 1U << kind && i < events->length; i++, count++) {
            members += events->merged[i].members;
        }
    }
    if (count > 0) {
        result_note(
            result,
            "The input is large, so it is thinned: %s samples are merged into %s. Totals by "
            "stack, request name, label and thread pool are exact. What goes by time, by "
            "single thread or by a request's length is an estimate. 'jvmprof serve' has every "
            "sample.",
            quantity_format(members, UNIT_COUNT).text,
            quantity_format((double)count, UNIT_COUNT).text);
    }
    if (model->thinned.step_ns > 0) {
        result_note(result, "The figures of requests are added up over steps of %s.",
                    quantity_format((double)model->thinned.step_ns, UNIT_OFFSET).text);
    }
}

void describe_input_on(const struct view *view, uint32_t topics, struct result *result)
{
    describe_warnings(view->model, topics, result);
    describe_losses(view, result);
    if (view->model->thinned.is_thinned && !view->model->thinned.has_only_sums) {
        describe_thinning(view->model, result);
    }
    const char *caveat =
        view->causes && view->model->events[EVENT_WALL].length ? causes_caveat(view->causes) : NULL;
    if (caveat) {
        result_note(result, "%s", caveat);
    }
    if (view->selection->names_holders) {
        describe_holders(view->model, result);
    }
    if (view->keeps_request && (topics & TOPIC_REQUESTS)) {
        describe_slowness(view, result);
    }
    describe_jvms(view, result);
}

/* A filter of the selection whose label none of the metric's events has, or NULL. */
static const struct label_filter *missing_label(const struct view *view)
{
    const struct model *model = view->model;
    const struct events *events = &model->events[metric_kind(view->metric)];
    for (size_t i = 0; i < view->selection->labels.count; i++) {
        const struct label_filter *filter = &view->selection->labels.items[i];
        uint32_t key = model_find_string(model, filter->key);
        size_t event = 0;
        while (event < events->length &&
               !model_label(model, model_context_at(model, events->context[event]), key)) {
            event++;
        }
        if (event == events->length) {
            return filter;
        }
    }
    return NULL;
}

static bool has_only_gc_log(const struct model *model)
{
    bool has_samples = false;
    for (int metric = 0; metric < metric_count(); metric++) {
        has_samples |= kind_was_recorded(model, metric_kind(metric));
    }
    return model->has_gc_log && !has_samples;
}

void describe_emptiness(const struct view *view, struct result *result)
{
    const struct model *model = view->model;
    struct metric_description metric = metric_describe(view->metric);
    struct view whole = view_with_window(view, model->extent);
    const struct label_filter *filter = missing_label(view);
    const struct event_kind_description *row = &EVENT_KINDS[metric.kind];
    if (has_only_gc_log(model)) {
        result_note(result, "The input has no %s samples: a GC log holds only collections.",
                    metric.name);
    } else if (model->lacks_details && view_was_sampled(view) &&
               (model->events[metric.kind].length == 0 || tally_view(&whole).samples == 0)) {
        result_note(result, "No selected %s sample lies in %s, or near it.", metric.name,
                    window_text(view, &result->arena));
    } else if (model->events[metric.kind].length == 0) {
        bool was_on = row->why_none_if_on && kind_was_recorded(model, metric.kind);
        result_note(result, "The input has no %s samples: %s.", metric.name,
                    was_on ? row->why_none_if_on : row->why_none);
    } else if (filter) {
        result_note(result, "The input's %s samples have no %s, so --%s leaves none.", metric.name,
                    filter->key, filter->flag);
    } else if (view->keeps_request && !model->events[metric.kind].request) {
        result_note(result, "The input's %s samples have no request, so --slower-than leaves none.",
                    metric.name);
    } else if (!view_was_sampled(view)) {
        result_note(result, "The metric '%s' was not recorded in %s.", metric.name,
                    window_text(view, &result->arena));
    } else if (tally_view(&whole).samples > 0) {
        result_note(result, "The selection has %s samples, but none in %s.", metric.name,
                    window_text(view, &result->arena));
    } else if (metric.adds_counts) {
        result_note(result, "No selected sample says how many objects it stands for.");
    } else {
        result_note(result, "No %s sample matches the selection.", metric.name);
    }
}

void describe_window(const struct view *view, struct table *record)
{
    record_number(record, (struct column){"start_ns", NULL, UNIT_OFFSET, 0},
                  view_offset(view, view->window.start_ns));
    record_number(record, (struct column){"end_ns", NULL, UNIT_OFFSET, 0},
                  view_offset(view, view->window.end_ns));
    record_number(record, (struct column){"duration_ns", NULL, UNIT_NANOSECONDS, 0},
                  (double)model_recorded_ns(view->model, view->window));
}

static const char *margin_text(double percent, struct arena *arena)
{
    if (!isfinite(percent)) {
        return "";
    }
    if (percent == 0) {
        return " (exact)";
    }
    return percent < SMALL_MARGIN_PERCENT ? arena_format(arena, " (+-%.1g%%)", fmax(percent, 1e-3))
                                          : arena_format(arena, " (+-%.1f%%)", percent);
}

struct tally describe_view(const struct view *view, struct result *result)
{
    return describe_view_per(view, 0, result);
}

struct tally describe_view_per(const struct view *view, double requests, struct result *result)
{
    double divisor = requests > 0 ? requests : 1;
    struct arena *arena = &result->arena;
    struct view_sum whole = view_sum(view, incomplete_stacks(view->model, arena));
    struct tally sum = whole.tally;
    double margin = Z_95 * sqrt(sum.variance);
    double incomplete = whole.incomplete_percent;
    const char *window = window_text(view, arena);
    const char *in = metric_is_level(view->metric) ? " at the end of " : " in ";
    result_say(result, "%s%s%s: %s, from %s%s", metric_title(view->model, view->metric),
               *window ? in : "", window, amount_text(view, sum.value, arena),
               samples_text(&sum, arena), margin_text(percent_of(margin, sum.value), arena));
    if (view->selection->own.count > 0) {
        describe_own(view, sum.value, result);
    }
    if (requests > 0) {
        result_say(
            result, "The rows are per request: %s for each of %s.",
            quantity_format(sum.value / requests, metric_unit(view->model, view->metric)).text,
            quantity_format(round(requests), UNIT_COUNT).text);
    }

    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "metric"}, view_metric_name(view));
    record_text(record, (struct column){.key = "unit"},
                metric_unit_name(view->model, view->metric));
    describe_window(view, record);
    record_number(record, (struct column){"total", NULL, UNIT_COUNT, 0}, sum.value / divisor);
    record_number(record, (struct column){"margin", NULL, UNIT_COUNT, 0}, round(margin) / divisor);
    if (requests > 0) {
        record_text(record, (struct column){.key = "basis"}, "request");
        record_number(record, (struct column){"requests", NULL, UNIT_COUNT, 0}, round(requests));
    }
    record_number(record, (struct column){"samples", NULL, UNIT_COUNT, 0}, tally_samples(&sum));
    record_number(record, (struct column){"incomplete_percent", NULL, UNIT_PERCENT, 0}, incomplete);

    if (sum.samples == 0 && sum.value == 0) {
        describe_emptiness(view, result);
    } else if (sum.samples < FEW_SAMPLES && margin > 0 && !view->model->is_untimed) {
        result_note(result, "With so few samples, the order of the rows is mostly chance.");
    }
    const char *blind_spot = metric_row(view->metric)->blind_spot;
    bool is_from_jfr =
        view->metric == METRIC_EXCEPTIONS && !model_fact(view->model, FACT_EXCEPTIONS);
    if (blind_spot && !is_from_jfr && kind_was_recorded(view->model, metric_kind(view->metric))) {
        result_note(result, "%s", blind_spot);
    }
    if (incomplete >= NOTABLE_INCOMPLETE_PERCENT) {
        const char *reason = incomplete_stack_reason(view, arena);
        result_note(result,
                    "%.1f%% of this has an incomplete stack, which starts with a frame in "
                    "brackets.%s",
                    incomplete,
                    reason ? arena_format(arena, " That is mostly because %s.", reason) : "");
    }
    describe_input_on(view, view_topics(view) | (requests > 0 ? TOPIC_REQUESTS : 0), result);
    return sum;
}
