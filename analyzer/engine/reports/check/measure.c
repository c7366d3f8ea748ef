#include "analyzer/engine/reports/check/measure.h"

#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/reports/requests/cost.h"

#include <math.h>

#define NOTABLE_OUTSIDE_PERCENT 25
#define NOTABLE_MIX_SHARE 0.05

static const struct estimate NOT_KNOWN = {NAN, NAN};

double exposure_of(const struct runs *runs, size_t run, const struct rule *rule)
{
    if (rule->is_per_request) {
        return runs->requests ? runs->requests[run] : view_requests(&runs->views[run], NULL).count;
    }
    return metric_is_level(rule->metric) ? 1 : view_metric_seconds(&runs->views[run], rule->metric);
}

static bool is_watched(const struct view *view)
{
    /* No samples mean "none" only where the sampler is known to have been on. */
    enum event_kind kind = metric_kind(view->metric);
    return EVENT_KINDS[kind].may_not_happen ? kind_was_recorded(view->model, kind)
                                            : view->model->events[kind].length > 0;
}

static struct estimate measure_metric(const struct runs *runs, size_t run, const struct rule *rule)
{
    struct view view = view_with_metric(&runs->views[run], rule->metric);
    struct tally sum = tally_view(&view);
    double exposure = exposure_of(runs, run, rule);
    if (!is_watched(&view) || exposure == 0) {
        return NOT_KNOWN;
    }
    double variance = sum.variance + (rule->is_per_request ? 0 : sum.arrival_variance);
    return (struct estimate){sum.value / exposure, variance / (exposure * exposure)};
}

/* Whether every run's requests were followed well enough to be judged by their own work. */
static bool follows_requests(const struct runs *runs)
{
    bool is_followed = true;
    for (size_t run = 0; run <= runs->baseline_count; run++) {
        struct request_sum sum = view_requests(&runs->views[run], NULL);
        is_followed &= sum.count > 0 && sum.handed_on_share <= MAX_HANDED_ON_SHARE;
    }
    return is_followed;
}

/* All runs are measured in the same way. */
static enum cost_source source_for(const struct runs *runs, const struct rule *rule)
{
    for (size_t run = 0; run <= runs->baseline_count; run++) {
        struct view view = view_with_metric(&runs->views[run], rule->metric);
        struct request_sum sum = view_requests(&view, NULL);
        if (isnan(request_amount_of(&view, &sum).sum)) {
            return COST_SAMPLED;
        }
    }
    return rule->is_relative ? COST_EXACT_WHEN_WARM : COST_EXACT;
}

static void note_costs(const struct request_costs *costs, const struct request_costs *checked,
                       const struct rule *rule, struct result *result)
{
    if (costs->skips_cold_start) {
        result_note(result, "The first seconds of some requests are left out: they cost more than "
                            "later ones, as they do while classes load.");
    }
    if (costs->has_only_cold_name) {
        result_note(result, "Some requests ran only within one second of their first use, while "
                            "classes may still load. That widens the noise.");
    }
    double outside = percent_of(checked->outside.value, checked->sampled.value);
    if (outside >= NOTABLE_OUTSIDE_PERCENT && rule->metric != METRIC_WALL) {
        result_note(result,
                    "%s judges only the work of requests; %.0f%% of this run's %s samples lie "
                    "outside them.",
                    rule->text, outside, metric_describe(rule->metric).name);
    }
    for (size_t i = 0; i < checked->count; i++) {
        if (checked->items[i].requests->handed_on_share > MAX_HANDED_ON_SHARE) {
            result_note(result,
                        "Work that asynchronous requests, such as %s, left to other threads is not "
                        "judged.",
                        checked->items[i].requests->name);
            break;
        }
    }
    for (size_t i = 0; i < checked->count; i++) {
        if (!request_costs_find(costs, checked->items[i].requests->name)) {
            result_note(
                result,
                "Requests with a name that a baseline lacks, such as %s, count as unchanged.",
                checked->items[i].requests->name);
            break;
        }
    }
}

static bool shares_a_name(const struct request_costs *costs, const struct request_costs *checked)
{
    for (size_t i = 0; i < checked->count; i++) {
        if (request_costs_find(costs, checked->items[i].requests->name)) {
            return true;
        }
    }
    return false;
}

/* A baseline is given the checked run's mix of requests, so that only their costs are compared. */
static struct estimate measure_requests(const struct runs *runs, size_t run,
                                        const struct rule *rule, struct result *result)
{
    enum cost_source source = source_for(runs, rule);
    struct view view = view_with_metric(&runs->views[run], rule->metric);
    struct view last = view_with_metric(&runs->views[runs->baseline_count], rule->metric);
    struct request_costs costs = request_costs_of(&view, source, &result->arena);
    struct request_costs checked =
        run == runs->baseline_count ? costs : request_costs_of(&last, source, &result->arena);
    if ((source == COST_SAMPLED && !is_watched(&view)) || !shares_a_name(&costs, &checked)) {
        return NOT_KNOWN;
    }
    note_costs(&costs, &checked, rule, result);
    struct estimate estimate;
    estimate.value = request_costs_mean(&costs, &checked, &estimate.variance);
    double own_variance;
    double own = request_costs_mean(&costs, &costs, &own_variance);
    if (fabs(estimate.value - own) > NOTABLE_MIX_SHARE * own) {
        result_note(result,
                    "The mix of requests differs between the runs. BASELINE is what this "
                    "run's mix would have cost there; 'jvmprof diff' shows the mix's part.");
    }
    return estimate;
}

/* The standard deviation, in percentage points, of a percentile's rank among `count` values. */
static double percentile_spread(double percentile, double count)
{
    double share = percentile / 100;
    return 100 * fmax(1, sqrt(count * share * (1 - share))) / count;
}

static struct estimate measure_latency(const struct view *view, const struct rule *rule)
{
    struct latencies latencies;
    struct request_sum sum = view_requests(view, &latencies);
    if (sum.count == 0) {
        return NOT_KNOWN;
    }
    if (rule->subject == RULE_ERRORS) {
        double percent = percent_of(sum.errors, sum.count);
        return (struct estimate){percent, percent * (100 - percent) / sum.count};
    }
    double spread = percentile_spread(rule->percentile, sum.count);
    double value = latencies_percentile(&latencies, rule->percentile);
    double deviation = fmax(value - latencies_percentile(&latencies, rule->percentile - spread),
                            latencies_percentile(&latencies, rule->percentile + spread) - value);
    return (struct estimate){value, deviation * deviation};
}

/* Pauses are measured exactly, but another run would draw others from the same distribution. */
static struct estimate measure_pauses(const struct view *view, const struct rule *rule,
                                      struct arena *arena)
{
    struct pause_list pauses = gc_pauses(view, arena);
    const double *lengths = gc_sorted_lengths(pauses, arena);
    if (!gc_is_recorded(view->model) || !lengths) {
        return NOT_KNOWN;
    }
    if (rule->subject == RULE_THROUGHPUT) {
        struct gc_figures figures = gc_measure(view, arena);
        struct estimate estimate = {figures.throughput_percent, 0};
        for (size_t i = 0; i < pauses.count; i++) {
            estimate.variance += pow(percent_of(lengths[i], figures.duration), 2);
        }
        return estimate;
    }
    if (pauses.count == 0) {
        return (struct estimate){0, 0};
    }
    double spread = percentile_spread(rule->percentile, (double)pauses.count);
    double value = percentile_of(lengths, pauses.count, rule->percentile);
    double deviation =
        fmax(value - percentile_of(lengths, pauses.count, rule->percentile - spread),
             percentile_of(lengths, pauses.count, rule->percentile + spread) - value);
    return (struct estimate){value, deviation * deviation};
}

struct estimate rule_measure(const struct runs *runs, size_t run, const struct rule *rule,
                             struct result *result)
{
    if (rule->subject == RULE_METRIC) {
        bool is_of_requests = rule->is_per_request && !runs->requests && follows_requests(runs);
        return is_of_requests ? measure_requests(runs, run, rule, result)
                              : measure_metric(runs, run, rule);
    }
    const struct view *view = &runs->views[run];
    bool is_of_requests = rule->subject == RULE_LATENCY || rule->subject == RULE_ERRORS;
    struct estimate estimate =
        is_of_requests ? measure_latency(view, rule) : measure_pauses(view, rule, &result->arena);
    /* Against a fixed limit, what happened in this run is all that counts. */
    estimate.variance *= rule->is_relative;
    return estimate;
}
