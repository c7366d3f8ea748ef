#include "analyzer/engine/reports/comparison.h"

#include "analyzer/engine/reports/describe.h"

#include <math.h>

static const char *const BASIS_NAMES[] = {"second", "request", "total"};
static const char *const BASIS_SUFFIXES[] = {"/s", " per request", ""};

struct comparison comparison_of(const struct view *before, const struct view *after,
                                const double *requests)
{
    struct comparison comparison = {
        {*before, *after},
        BASIS_SECOND,
        .exposure = {view_metric_seconds(before, before->metric),
                     view_metric_seconds(after, after->metric), true},
        .has_side = {view_was_sampled(before), view_was_sampled(after)}};
    if (requests) {
        comparison.basis = BASIS_REQUEST;
        comparison.exposure = (struct exposure){requests[SIDE_BEFORE], requests[SIDE_AFTER], false};
    } else if (metric_is_level(after->metric) || comparison.exposure.before == 0 ||
               comparison.exposure.after == 0) {
        comparison.basis = BASIS_TOTAL;
        comparison.exposure = (struct exposure){1, 1, false};
    }
    return comparison;
}

struct comparison comparison_per_request(const struct view *before, const struct view *after,
                                         struct arena *arena)
{
    struct divisor first = divisor_of_requests(before, arena);
    struct divisor second = divisor_of_requests(after, arena);
    struct comparison comparison = comparison_of(before, after, (double[]){first.all, second.all});
    comparison.requests[SIDE_BEFORE] = first;
    comparison.requests[SIDE_AFTER] = second;
    return comparison;
}

enum unit comparison_unit(const struct comparison *comparison)
{
    return metric_unit(comparison->views[SIDE_AFTER].model, comparison->views[SIDE_AFTER].metric);
}

const char *comparison_text(const struct comparison *comparison, double value, struct arena *arena)
{
    return arena_format(arena, "%s%s", quantity_format(value, comparison_unit(comparison)).text,
                        value != 0 ? BASIS_SUFFIXES[comparison->basis] : "");
}

double comparison_rate(const struct view *view, double value)
{
    return metric_is_level(view->metric) ? NAN : value / view_metric_seconds(view, view->metric);
}

struct change comparison_known_part(const struct comparison *comparison, struct change change)
{
    bool has_before = comparison->has_side[SIDE_BEFORE];
    bool has_after = comparison->has_side[SIDE_AFTER];
    if (has_before && has_after) {
        return change;
    }
    return (struct change){.before = has_before ? change.before : NAN,
                           .after = has_after ? change.after : NAN,
                           .difference = NAN,
                           .margin = NAN,
                           .p_value = NAN};
}

static struct tally describe_side(const struct comparison *comparison, enum side side,
                                  struct result *result)
{
    const struct view *view = &comparison->views[side];
    struct tally sum = tally_view(view);
    sum.value = comparison->has_side[side] ? sum.value : NAN;
    struct table *record = result_table(result, TABLE_RECORD, side ? "after" : "before", NULL);
    describe_window(view, record);
    record_number(record, (struct column){"total", NULL, UNIT_COUNT, 0}, sum.value);
    record_number(record, (struct column){"per_s", NULL, UNIT_COUNT, 0},
                  comparison_rate(view, sum.value));
    record_number(record, (struct column){"samples", NULL, UNIT_COUNT, 0}, tally_samples(&sum));
    double exposure = side ? comparison->exposure.after : comparison->exposure.before;
    const char *title = side ? "After: " : "Before:";
    const char *argument = view_argument(view, &result->arena);
    if (isnan(sum.value)) {
        result_say(result, "%s not recorded in %s", title, argument);
    } else {
        result_say(result, "%s %s, from %s of %s", title,
                   comparison_text(comparison, sum.value / exposure, &result->arena),
                   samples_text(&sum, &result->arena), argument);
    }
    if (sum.samples == 0) {
        describe_emptiness(view, result);
    }
    describe_input_on(view,
                      view_topics(view) | (comparison->basis == BASIS_REQUEST ? TOPIC_REQUESTS : 0),
                      result);
    return sum;
}

void diff_describe(const struct comparison *comparison, struct result *result)
{
    struct arena *arena = &result->arena;
    const struct view *view = &comparison->views[SIDE_AFTER];
    result_say(result, "%s", metric_title(view->model, view->metric));
    struct tally before = describe_side(comparison, SIDE_BEFORE, result);
    struct tally after = describe_side(comparison, SIDE_AFTER, result);
    struct change change =
        comparison_known_part(comparison, tally_compare(&before, &after, comparison->exposure));
    bool is_significant = fabs(change.difference) > change.margin;
    double percent = percent_of(change.difference, change.before);
    if (isnan(change.difference)) {
        result_say(result, "Change: not known");
    } else if (!isfinite(change.margin)) {
        result_say(result, "Change: %s%s%s, which may or may not be sampling noise",
                   change.difference > 0 ? "+" : "",
                   comparison_text(comparison, change.difference, arena),
                   isnan(percent) ? "" : arena_format(arena, " (%+.0f%%)", percent));
    } else {
        result_say(result, "Change: %s%s +- %s%s%s", change.difference > 0 ? "+" : "",
                   comparison_text(comparison, change.difference, arena),
                   comparison_text(comparison, change.margin, arena),
                   isnan(percent) ? "" : arena_format(arena, " (%+.0f%%)", percent),
                   is_significant ? "" : ", which is within the sampling noise");
    }

    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "metric"}, view_metric_name(view));
    record_text(record, (struct column){.key = "unit"},
                metric_unit_name(view->model, view->metric));
    record_text(record, (struct column){.key = "basis"}, BASIS_NAMES[comparison->basis]);
    record_number(record, (struct column){"change", NULL, UNIT_NUMBER, 0}, change.difference);
    record_number(record, (struct column){"margin", NULL, UNIT_NUMBER, 0}, change.margin);
    record_number(record, (struct column){"significant", NULL, UNIT_BOOLEAN, 0}, is_significant);
    if (metric_unit(comparison->views[SIDE_BEFORE].model, view->metric) !=
        comparison_unit(comparison)) {
        result_note(result, "The two sides measure in different units, and cannot be compared.");
    }
    if (comparison->basis == BASIS_TOTAL && !metric_is_level(view->metric)) {
        result_note(result, "An input has no duration, so totals are compared, and not rates.");
    }
    code_describe_libraries(comparison->builds, result);
    code_note_limits(comparison->builds, result);
}
