#include "analyzer/engine/reports/check.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/diff.h"
#include "analyzer/engine/reports/gc/figures.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

static const char *const VERDICT_NAMES[] = {"pass", "inconclusive", "fail"};

/* NAN if the run does not show it. */
struct estimate {
    double value;
    double variance;
};

struct outcome {
    struct estimate baseline;
    struct estimate after;
    double limit;
    double margin;
    enum verdict verdict;
};

static double exposure_of(const struct runs *runs, size_t run, const struct rule *rule)
{
    if (rule->is_per_request) {
        return runs->requests[run];
    }
    return rule->metric == METRIC_LIVE ? 1 : view_seconds(&runs->views[run]);
}

static struct estimate measure_metric(const struct runs *runs, size_t run, const struct rule *rule)
{
    struct view view = view_with_metric(&runs->views[run], rule->metric);
    struct tally sum = tally_view(&view);
    double exposure = exposure_of(runs, run, rule);
    /* No samples mean "none" only where the sampler is known to have been watching. */
    bool is_watched =
        view.model->events[metric_kind(rule->metric)].length > 0 ||
        (rule->metric == METRIC_LOCK && model_fact_number(view.model, FACT_LOCK_INTERVAL));
    if (!is_watched || exposure == 0) {
        return (struct estimate){NAN, NAN};
    }
    double variance = sum.variance + (rule->is_per_request ? 0 : sum.arrival_variance);
    return (struct estimate){sum.value / exposure, variance / (exposure * exposure)};
}

/* Pauses are measured exactly, but another run would draw others from the same distribution. */
static struct estimate measure_pauses(const struct view *view, const struct rule *rule,
                                      struct arena *arena)
{
    struct pause_list pauses = gc_pauses(view, arena);
    const double *lengths = gc_sorted_lengths(pauses, arena);
    if (!gc_is_recorded(view->model) || !lengths) {
        return (struct estimate){NAN, NAN};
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
    double count = (double)pauses.count;
    double share = rule->percentile / 100;
    double spread = 100 * fmax(1, sqrt(count * share * (1 - share))) / count;
    double value = percentile_of(lengths, pauses.count, rule->percentile);
    double deviation =
        fmax(value - percentile_of(lengths, pauses.count, rule->percentile - spread),
             percentile_of(lengths, pauses.count, rule->percentile + spread) - value);
    return (struct estimate){value, deviation * deviation};
}

static struct estimate measure(const struct runs *runs, size_t run, const struct rule *rule,
                               struct arena *arena)
{
    if (rule->subject == RULE_METRIC) {
        return measure_metric(runs, run, rule);
    }
    struct estimate estimate = measure_pauses(&runs->views[run], rule, arena);
    estimate.variance *= rule->is_relative;
    return estimate;
}

/* The baselines' mean. `*spread` is the variance between them, or 0 with only one. */
static struct estimate measure_baselines(const struct runs *runs, const struct rule *rule,
                                         double *spread, struct arena *arena)
{
    double count = (double)runs->baseline_count;
    struct estimate mean = {0, 0};
    double squares = 0;
    for (size_t run = 0; run < runs->baseline_count; run++) {
        struct estimate each = measure(runs, run, rule, arena);
        double step = each.value - mean.value;
        mean.value += step / (double)(run + 1);
        mean.variance += each.variance / count;
        squares += step * (each.value - mean.value);
    }
    *spread = count > 1 ? squares / (count - 1) : 0;
    return count > 0 ? (struct estimate){mean.value, fmax(mean.variance, *spread) / count}
                     : (struct estimate){NAN, 0};
}

static struct outcome judge(const struct runs *runs, const struct rule *rule, struct arena *arena)
{
    double spread;
    struct outcome outcome = {.baseline = measure_baselines(runs, rule, &spread, arena),
                              .after = measure(runs, runs->baseline_count, rule, arena),
                              .limit = rule->limit,
                              .verdict = VERDICT_INCONCLUSIVE};
    double variance = outcome.after.variance;
    if (rule->is_relative) {
        outcome.limit *= outcome.baseline.value;
        variance = fmax(variance, spread) + rule->limit * rule->limit * outcome.baseline.variance;
    }
    outcome.margin = Z_95 * sqrt(variance);
    double excess = (outcome.after.value - outcome.limit) * (rule->is_minimum ? -1 : 1);
    if (excess + outcome.margin <= 0) {
        outcome.verdict = VERDICT_PASS;
    } else if (excess - outcome.margin > 0) {
        outcome.verdict = VERDICT_FAIL;
    }
    return outcome;
}

static bool keeps_nothing(const struct context *context)
{
    (void)context;
    return false;
}

/* Against the first baseline, or against nothing. */
static const char *blame(const struct runs *runs, const struct rule *rule,
                         const struct dimension *dimension, const char **rise, struct arena *arena)
{
    size_t last = runs->baseline_count;
    struct view before = view_with_metric(&runs->views[0], rule->metric);
    struct view after = view_with_metric(&runs->views[last], rule->metric);
    const double requests[] = {exposure_of(runs, 0, rule), exposure_of(runs, last, rule)};
    struct comparison comparison =
        comparison_of(&before, &after, rule->is_per_request ? requests : NULL);
    if (runs->baseline_count == 0) {
        comparison.views[SIDE_BEFORE] = view_with_contexts(&before, keeps_nothing, arena);
    }
    struct change change = {0};
    const char *name = diff_leader(&comparison, dimension, true, &change, arena);
    *rise = comparison_text(&comparison, change.difference, arena);
    return name;
}

static void add_blame(struct table *table, const struct runs *runs, const struct rule *rule,
                      struct arena *arena)
{
    const char *site_rise;
    const char *own_rise;
    const char *site = blame(runs, rule, &BY_SITE, &site_rise, arena);
    const char *own = blame(runs, rule, &BY_OWN, &own_rise, arena);
    const char *sign = runs->baseline_count ? "+" : "";
    table_text(table, site);
    table_text(table, own);
    table_text(table, site ? arena_format(arena, "%s (%s%s)", site, sign, site_rise) : NULL);
    if (site && own && strcmp(site, own) != 0) {
        table_text(table, arena_format(arena, "%s (%s%s)", own, sign, own_rise));
    }
}

static enum unit unit_of(const struct runs *runs, const struct rule *rule)
{
    if (rule->subject == RULE_METRIC) {
        return metric_unit(runs->views[runs->baseline_count].model, rule->metric);
    }
    return rule->subject == RULE_PAUSE ? UNIT_NANOSECONDS : UNIT_PERCENT;
}

static void add_row(struct table *table, const struct runs *runs, const struct rule *rule,
                    const struct outcome *outcome, struct arena *arena)
{
    const double values[] = {outcome->baseline.value, outcome->after.value, outcome->limit,
                             outcome->margin};
    const char *suffix = rule->is_per_request ? "/req" : "/s";
    bool is_rate = rule->subject == RULE_METRIC && rule->metric != METRIC_LIVE;
    table_row(table, 0);
    table_text(table, VERDICT_NAMES[outcome->verdict]);
    table_text(table, rule->text);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        table_number(table, values[i]);
        table_text(table, isnan(values[i])
                              ? NULL
                              : arena_format(arena, "%s%s",
                                             quantity_format(values[i], unit_of(runs, rule)).text,
                                             is_rate ? suffix : ""));
    }
    table_number(table, percent_of(values[1] - values[0], values[0]));
    if (outcome->verdict != VERDICT_PASS && !isnan(values[1]) &&
        rule->is_minimum == (rule->subject == RULE_THROUGHPUT)) {
        add_blame(table, runs, rule, arena);
    }
}

static void add_notes(const struct runs *runs, const struct rule *rule,
                      const struct outcome *outcome, struct result *result)
{
    if (isnan(outcome->after.value) || isnan(outcome->limit)) {
        result_note(result, "%s cannot be judged: %s does not have that figure.", rule->text,
                    isnan(outcome->after.value) ? "the run" : "a baseline");
    } else if (outcome->verdict == VERDICT_INCONCLUSIVE) {
        result_note(result, "%s is within the noise of its limit; longer runs narrow the noise.",
                    rule->text);
    }
    if (outcome->verdict == VERDICT_FAIL && rule->is_relative && !rule->is_per_request &&
        runs->baseline_count == 1) {
        result_note(result, "One baseline does not show how much identical runs differ. Give "
                            "several, or compare per request with --per.");
    }
}

enum verdict check_report(const struct runs *runs, const struct rule *rules, size_t rule_count,
                          struct result *result)
{
    const struct column columns[] = {
        {"verdict", "VERDICT", UNIT_TEXT, 0},
        {"name", "RULE", UNIT_TEXT, 0},
        {"baseline", NULL, UNIT_NUMBER, 0},
        {.title = "BASELINE"},
        {"after", NULL, UNIT_NUMBER, 0},
        {.title = "THIS RUN"},
        {"limit", NULL, UNIT_NUMBER, 0},
        {.title = "LIMIT"},
        {"margin", NULL, UNIT_NUMBER, 0},
        {.title = "NOISE"},
        {"change_percent", "CHANGE", UNIT_PERCENT, COLUMN_SIGNED},
        {.key = "site"},
        {.key = "own_code"},
        {NULL, "Site:", UNIT_NAME, COLUMN_OWN_LINE},
        {NULL, "Own code:", UNIT_NAME, COLUMN_OWN_LINE},
    };
    struct table *table = result_table(result, TABLE_ROWS, "rows", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    enum verdict gravest = VERDICT_PASS;
    for (size_t i = 0; i < rule_count; i++) {
        struct outcome outcome = judge(runs, &rules[i], &result->arena);
        add_row(table, runs, &rules[i], &outcome, &result->arena);
        add_notes(runs, &rules[i], &outcome, result);
        gravest = outcome.verdict > gravest ? outcome.verdict : gravest;
    }
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "verdict"}, VERDICT_NAMES[gravest]);
    result_say(result, "Verdict: %s", VERDICT_NAMES[gravest]);
    for (size_t run = 0; run <= runs->baseline_count; run++) {
        describe_input(&runs->views[run], result);
    }
    return gravest;
}
