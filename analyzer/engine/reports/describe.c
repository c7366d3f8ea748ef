#include "analyzer/engine/reports/describe.h"

#include "analyzer/engine/select/sites.h"

#include <math.h>

#define NOTABLE_INCOMPLETE_PERCENT 1.0

enum {
    FEW_SAMPLES = 30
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
    double seconds = view_seconds(view);
    if (view->metric == METRIC_LIVE || seconds == 0 || amount == 0) {
        return arena_format(arena, "%s", whole.text);
    }
    if (unit != UNIT_NANOSECONDS) {
        return arena_format(arena, "%s (%s/s)", whole.text,
                            quantity_format(amount / seconds, unit).text);
    }
    return arena_format(arena, "%s (%s %s)", whole.text,
                        quantity_format(amount / seconds / NS_PER_SECOND, UNIT_NUMBER).text,
                        view->metric == METRIC_CPU ? "cores" : "threads");
}

struct view_sum view_sum(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    struct cursor cursor = view_cursor(view);
    size_t stack_count = cursor.events->length > 0 ? model->stacks.keys.count : 0;
    bool *is_incomplete = ARENA_NEW(arena, bool, stack_count);
    for (uint32_t stack = 0; is_incomplete && stack < stack_count; stack++) {
        is_incomplete[stack] = stack_is_incomplete(model, stack);
    }
    struct tally sum = {0};
    double incomplete = 0;
    double inside = 0;
    double outside = 0;
    struct sample sample;
    while (is_incomplete && cursor_next(&cursor, &sample)) {
        struct tally part = tally_of(&cursor, &sample);
        tally_add(&sum, &part);
        incomplete += is_incomplete[sample.stack] ? sample.value : 0;
        inside += sample.context->tlab == TLAB_INSIDE ? sample.value : 0;
        outside += sample.context->tlab == TLAB_OUTSIDE ? sample.value : 0;
    }
    return (struct view_sum){sum, percent_of(incomplete, sum.value),
                             percent_of(outside, inside + outside)};
}

double gauge_sum(const struct view *view, enum gauge_kind kind)
{
    const struct model *model = view->model;
    double sum = model->gauges[kind].count ? 0 : NAN;
    for (size_t i = 0; i < model->gauges[kind].count; i++) {
        const struct gauge *gauge = &model->gauges[kind].items[i];
        struct span span = {gauge->time_ns - gauge->length_ns, gauge->time_ns};
        if (gauge->length_ns > 0) {
            sum += (double)gauge->value * (double)span_overlap(span, view->window) /
                   (double)gauge->length_ns;
        }
    }
    return sum;
}

double gauge_peak(const struct view *view, enum gauge_kind kind)
{
    double peak = NAN;
    for (size_t i = 0; i < view->model->gauges[kind].count; i++) {
        const struct gauge *gauge = &view->model->gauges[kind].items[i];
        peak = view_contains(view, gauge->time_ns) ? fmax(peak, (double)gauge->value) : peak;
    }
    return peak;
}

static void describe_losses(const struct view *view, struct result *result)
{
    const struct model *model = view->model;
    size_t reasons = model->losses.count ? model->strings.keys.count : 0;
    double *counts = ARENA_NEW(&result->arena, double, reasons);
    for (size_t i = 0; counts && i < model->losses.count; i++) {
        const struct loss *loss = &model->losses.items[i];
        counts[loss->reason] += view_contains(view, loss->time_ns - 1) ? (double)loss->count : 0;
    }
    const char *list = "";
    for (uint32_t reason = 0; counts && reason < reasons; reason++) {
        if (counts[reason] > 0) {
            list = arena_format(&result->arena, "%s%s%s (%s)", list, *list ? "; " : "",
                                model_text(model, reason),
                                quantity_format(counts[reason], UNIT_COUNT).text);
        }
    }
    if (*list) {
        result_note(result, "Lost samples or stacks: %s.", list);
    }
}

void describe_input(const struct view *view, struct result *result)
{
    const struct interner *warnings = &view->model->warnings;
    for (size_t i = 0; i < warnings->keys.count; i++) {
        result_note(result, "%s", (const char *)warnings->keys.items[i].bytes);
    }
    describe_losses(view, result);
    if (model_has_replicas(view->model, view->window)) {
        result_note(result,
                    "%s JVMs ran side by side, on average. Totals are of all; rates and the live "
                    "heap are per replica.",
                    quantity_format((double)model_recorded_ns(view->model, view->window) /
                                        (double)model_covered_ns(view->model, view->window),
                                    UNIT_NUMBER)
                        .text);
    }
}

static const char *missing_label(const struct view *view)
{
    const struct events *events = &view->model->events[METRICS[view->metric].kind];
    bool has_tlab = false;
    bool has_state = false;
    bool has_class = false;
    for (size_t i = 0; i < events->length; i++) {
        const struct context *context = model_context_at(view->model, events->context[i]);
        has_tlab |= context->tlab != TLAB_UNKNOWN;
        has_state |= context->state != STATE_UNKNOWN;
        has_class |= context->class_name != 0;
    }
    if (view->selection->tlab && !has_tlab) {
        return "tlab";
    }
    if (view->selection->states && !has_state) {
        return "state";
    }
    return view->selection->classes.count && !has_class ? "class" : NULL;
}

void describe_emptiness(const struct view *view, struct result *result)
{
    const struct model *model = view->model;
    const struct metric_description *metric = &METRICS[view->metric];
    struct view whole = view_with_window(view, model->extent);
    const char *label = missing_label(view);
    if (model->events[metric->kind].length == 0) {
        result_note(result, "The input has no %s samples: %s.", metric->name, metric->why_none);
    } else if (label) {
        result_note(result, "The input's %s samples have no %s, so --%s leaves none.", metric->name,
                    label, label);
    } else if (tally_view(&whole).samples > 0) {
        result_note(result, "The selection has %s samples, but none in %s.", metric->name,
                    window_text(view, &result->arena));
    } else if (metric->adds_counts) {
        result_note(result, "No selected sample says how many objects it stands for.");
    } else {
        result_note(result, "No %s sample matches the selection.", metric->name);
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

struct tally describe_view(const struct view *view, struct result *result)
{
    struct arena *arena = &result->arena;
    struct view_sum whole = view_sum(view, arena);
    struct tally sum = whole.tally;
    double margin = Z_95 * sqrt(sum.variance);
    double incomplete = whole.incomplete_percent;
    const char *window = window_text(view, arena);
    const char *in = view->metric == METRIC_LIVE ? " at the end of " : " in ";
    result_say(result, "%s%s%s: %s, from %s sample%s%s", metric_title(view->model, view->metric),
               *window ? in : "", window, amount_text(view, sum.value, arena),
               quantity_format(sum.samples, UNIT_COUNT).text, sum.samples == 1 ? "" : "s",
               sum.value > 0 ? arena_format(arena, " (+-%.1f%%)", percent_of(margin, sum.value))
                             : "");

    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "metric"}, METRICS[view->metric].name);
    record_text(record, (struct column){.key = "unit"},
                metric_unit_name(view->model, view->metric));
    describe_window(view, record);
    record_number(record, (struct column){"total", NULL, UNIT_COUNT, 0}, sum.value);
    record_number(record, (struct column){"margin", NULL, UNIT_COUNT, 0}, round(margin));
    record_number(record, (struct column){"samples", NULL, UNIT_COUNT, 0}, sum.samples);
    record_number(record, (struct column){"incomplete_percent", NULL, UNIT_PERCENT, 0}, incomplete);

    if (sum.samples == 0) {
        describe_emptiness(view, result);
    } else if (sum.samples < FEW_SAMPLES && margin > 0 && !view->model->is_untimed) {
        result_note(result, "With so few samples, the order of the rows is mostly chance.");
    }
    if (incomplete >= NOTABLE_INCOMPLETE_PERCENT) {
        result_note(result,
                    "%.1f%% of this has an incomplete stack, which starts with a frame in "
                    "brackets.",
                    incomplete);
    }
    describe_input(view, result);
    return sum;
}
