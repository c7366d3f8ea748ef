#include "analyzer/engine/reports/check/check.h"

#include "analyzer/engine/reports/check/culprits.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/requests/tail.h"
#include "analyzer/engine/select/endpoints.h"

#include <math.h>
#include <string.h>

#define MAX_LENGTH_FACTOR 100

static const char *const VERDICT_NAMES[] = {"pass", "inconclusive", "fail"};

struct checker {
    const struct runs *runs;
    struct view sides[SIDE_COUNT]; /* the first run and the checked one, with their code matched */
    const struct builds *builds;
};

struct outcome {
    struct estimate baseline;
    struct estimate after;
    double limit;
    double margin;
    bool is_between_runs; /* the baselines differ by more than the noise within a run */
    enum verdict verdict;
};

/* The baselines' mean. `*spread` is the variance between them, or 0 with only one. */
static struct estimate measure_baselines(const struct runs *runs, const struct rule *rule,
                                         double *spread, struct result *result)
{
    double count = (double)runs->baseline_count;
    struct estimate mean = {0, 0};
    double squares = 0;
    for (size_t run = 0; run < runs->baseline_count; run++) {
        struct estimate each = rule_measure(runs, run, rule, result);
        double step = each.value - mean.value;
        mean.value += step / (double)(run + 1);
        mean.variance += each.variance / count;
        squares += step * (each.value - mean.value);
    }
    *spread = count > 1 ? squares / (count - 1) : 0;
    return count > 0 ? (struct estimate){mean.value, fmax(mean.variance, *spread) / count}
                     : (struct estimate){NAN, 0};
}

/* What is missing can only make the run worse, so a failure stands and a pass does not. */
static bool may_lack_data(const struct runs *runs, const struct rule *rule)
{
    bool is_of_pauses = rule->subject == RULE_PAUSE || rule->subject == RULE_THROUGHPUT;
    return is_of_pauses && runs->views[runs->baseline_count].model->may_lack_pauses;
}

static struct outcome judge(const struct runs *runs, const struct rule *rule, struct result *result)
{
    double spread;
    struct outcome outcome = {.baseline = measure_baselines(runs, rule, &spread, result),
                              .after = rule_measure(runs, runs->baseline_count, rule, result),
                              .limit = rule->limit,
                              .verdict = VERDICT_INCONCLUSIVE};
    double variance = outcome.after.variance;
    if (rule->is_relative) {
        outcome.limit *= outcome.baseline.value;
        outcome.is_between_runs = spread > variance;
        variance = fmax(variance, spread) + rule->limit * rule->limit * outcome.baseline.variance;
    }
    outcome.margin = Z_95 * sqrt(variance);
    double excess = (outcome.after.value - outcome.limit) * (rule->is_minimum ? -1 : 1);
    if (excess + outcome.margin <= 0) {
        outcome.verdict = may_lack_data(runs, rule) ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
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

/* The checked run against the first baseline, or against nothing. */
static struct comparison compare(const struct checker *checker, const struct rule *rule,
                                 struct arena *arena)
{
    const struct runs *runs = checker->runs;
    struct view before = view_with_metric(&checker->sides[SIDE_BEFORE], rule->metric);
    struct view after = view_with_metric(&checker->sides[SIDE_AFTER], rule->metric);
    const double requests[] = {exposure_of(runs, 0, rule),
                               exposure_of(runs, runs->baseline_count, rule)};
    struct comparison comparison =
        comparison_of(&before, &after, rule->is_per_request ? requests : NULL);
    comparison.builds = checker->builds;
    if (runs->baseline_count == 0) {
        comparison.views[SIDE_BEFORE] = view_with_contexts(&before, keeps_nothing, arena);
    }
    return comparison;
}

static void add_blame(struct table *table, const struct checker *checker, const struct rule *rule,
                      struct result *result)
{
    struct arena *arena = &result->arena;
    struct comparison comparison = compare(checker, rule, arena);
    bool has_baseline = checker->runs->baseline_count > 0;
    struct culprit site = culprits_find(&comparison, &BY_SITE, arena).items[0];
    struct culprit own = culprits_find(&comparison, &BY_OWN, arena).items[0];
    bool shows_own = site.name && own.name && strcmp(site.name, own.name) != 0;
    table_text(table, site.name);
    table_text(table, own.name);
    table_text(table, site.name ? culprit_text(&comparison, &site, has_baseline, arena) : NULL);
    table_text(table, shows_own ? culprit_text(&comparison, &own, has_baseline, arena) : NULL);
    table_text(table, NULL);
    table_number(table, code_change_number(site.code.method));
    table_text(table, site.code.before_name);
    table_number(table, code_change_number(own.code.method));
    code_note_limits(checker->builds, result);
}

/* Where the checked run's slow requests spent their extra time. */
static void add_tail(struct table *table, const struct view *view, struct arena *arena)
{
    struct tail tail = tail_measure(view, arena);
    if (tail.extra.count > 0) {
        table_text(table, NULL);
        table_text(table, tail.extra.items->name);
        table_text(table, NULL);
        table_text(table, NULL);
        table_text(table, tail_text(&tail, arena));
    }
}

static enum unit unit_of(const struct runs *runs, const struct rule *rule)
{
    if (rule->subject == RULE_METRIC) {
        return metric_unit(runs->views[runs->baseline_count].model, rule->metric);
    }
    return rule_is_of_share(rule) ? UNIT_PERCENT : UNIT_NANOSECONDS;
}

/* Whether too much of something broke the rule, or may have. */
static bool has_culprit(const struct rule *rule, const struct outcome *outcome)
{
    return outcome->verdict != VERDICT_PASS && !isnan(outcome->after.value) &&
           rule->subject != RULE_ERRORS && rule->is_minimum == (rule->subject == RULE_THROUGHPUT);
}

static void add_row(struct table *table, const struct checker *checker, const struct rule *rule,
                    const struct outcome *outcome, struct result *result)
{
    const struct runs *runs = checker->runs;
    struct arena *arena = &result->arena;
    const double values[] = {outcome->baseline.value, outcome->after.value, outcome->limit,
                             outcome->margin};
    const char *suffix = rule->is_per_request ? "/req" : "/s";
    bool is_rate = rule->subject == RULE_METRIC && !metric_is_level(rule->metric);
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
    if (!has_culprit(rule, outcome)) {
        return;
    }
    if (rule->subject == RULE_LATENCY) {
        add_tail(table, &runs->views[runs->baseline_count], arena);
    } else {
        add_blame(table, checker, rule, result);
    }
}

bool check_needs_requests(const struct runs *runs, const struct rule *rule)
{
    return rule->subject == RULE_LATENCY || rule->subject == RULE_ERRORS ||
           (rule->is_per_request && !runs->requests);
}

static void note_missing_figure(const struct runs *runs, const struct rule *rule,
                                const struct outcome *outcome, struct result *result)
{
    bool needs_requests = check_needs_requests(runs, rule);
    for (size_t run = 0; needs_requests && run <= runs->baseline_count; run++) {
        const struct view *view = &runs->views[run];
        if (!model_has_requests(view->model)) {
            result_note(result, "%s cannot be judged: %s has no requests; %s.", rule->text,
                        view->input, why_no_requests(view->model));
            return;
        }
    }
    result_note(result, "%s cannot be judged: %s does not have that figure.", rule->text,
                isnan(outcome->after.value) ? "the run" : "a baseline");
}

/* The noise falls with the square root of a run's length. */
static void note_what_decides(const struct runs *runs, const struct rule *rule,
                              const struct outcome *outcome, struct result *result)
{
    struct arena *arena = &result->arena;
    const struct view *view = &runs->views[runs->baseline_count];
    double factor = ceil(pow(outcome->margin / (outcome->after.value - outcome->limit), 2));
    const char *remedy = "The run is too close to the limit for longer runs to decide it";
    if (outcome->is_between_runs) {
        remedy = "The baselines differ among themselves, so a quieter machine would decide it";
    } else if (factor <= MAX_LENGTH_FACTOR) {
        double length_ns = factor * view_seconds(view) * NS_PER_SECOND;
        remedy = arena_format(
            arena, "Runs about %.0f times as long%s would decide it", factor,
            length_ns > 0
                ? arena_format(arena, " (%s)", quantity_format(length_ns, UNIT_NANOSECONDS).text)
                : "");
    }
    double passing = outcome->after.value + (rule->is_minimum ? -outcome->margin : outcome->margin);
    const char *limit =
        rule->is_relative
            ? arena_format(arena, "%+.0f%%",
                           (rule->is_minimum ? floor : ceil)(
                               percent_of(passing, outcome->baseline.value) - 100))
            : arena_format(arena, "%s", quantity_format(passing, unit_of(runs, rule)).text);
    bool could_be_exact = rule->subject == RULE_METRIC && view->model->request_stats.count > 0 &&
                          (rule->metric == METRIC_CPU || rule->metric == METRIC_ALLOC) &&
                          (!rule->is_per_request || runs->requests);
    result_note(result, "%s is within the noise of its limit. %s%s.%s", rule->text, remedy,
                rule->is_relative && outcome->baseline.value <= 0
                    ? ""
                    : arena_format(arena, "; a limit of about %s would pass", limit),
                could_be_exact ? " With --per request, exact counters replace the samples." : "");
}

static void add_notes(const struct runs *runs, const struct rule *rule,
                      const struct outcome *outcome, struct result *result)
{
    if (isnan(outcome->after.value) || isnan(outcome->limit)) {
        note_missing_figure(runs, rule, outcome, result);
    } else if (isinf(outcome->margin)) {
        result_note(result, "%s cannot be judged, as an input's sampling error is not known.",
                    rule->text);
    } else if (outcome->verdict == VERDICT_INCONCLUSIVE && may_lack_data(runs, rule)) {
        result_note(result, "%s cannot pass, as pauses may be missing from the GC log.",
                    rule->text);
    } else if (outcome->verdict == VERDICT_INCONCLUSIVE) {
        note_what_decides(runs, rule, outcome, result);
    }
    if (rule->is_per_request && !runs->requests && !isnan(outcome->after.value)) {
        for (size_t run = 0; run <= runs->baseline_count; run++) {
            if (view_requests(&runs->views[run], NULL).handed_on_share > MAX_HANDED_ON_SHARE) {
                result_note(result,
                            "Asynchronous requests left work to threads that were not followed, so "
                            "the samples of all threads are divided by the requests.");
            }
        }
    }
    if (outcome->verdict == VERDICT_FAIL && rule->is_relative && !rule->is_per_request &&
        runs->baseline_count == 1) {
        result_note(result,
                    "One baseline does not show how much identical runs differ. Give "
                    "several%s.",
                    rule->subject == RULE_METRIC ? ", or compare per request with --per" : "");
    }
}

static void add_review(const struct checker *checker, const struct rule *rule,
                       struct result *result)
{
    struct arena *arena = &result->arena;
    struct comparison comparison = compare(checker, rule, arena);
    bool has_baseline = checker->runs->baseline_count > 0;
    culprits_describe(&comparison, rule->text, has_baseline, result);
    const char *after = view_argument(&checker->sides[SIDE_AFTER], arena);
    const char *before = view_argument(&checker->sides[SIDE_BEFORE], arena);
    const char *per = !rule->is_per_request ? ""
                      : !checker->runs->requests
                          ? " --per request"
                          : arena_format(arena, " --per %.0f,%.0f", comparison.exposure.before,
                                         comparison.exposure.after);
    result_say(result, "To see all rows: jvmprof %s %s --metric %s%s",
               has_baseline ? arena_format(arena, "diff %s", before) : "top", after,
               metric_describe(rule->metric).name, has_baseline ? per : "");
}

enum verdict check_report(const struct runs *runs, const struct rule *rules, size_t rule_count,
                          bool is_for_review, struct result *result)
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
        {NULL, "Slowest 1%:", UNIT_TEXT, COLUMN_OWN_LINE},
        {"code_changed", NULL, UNIT_BOOLEAN, 0},
        {.key = "before_name"},
        {"own_code_changed", NULL, UNIT_BOOLEAN, 0},
    };
    struct checker checker = {runs, .sides = {runs->views[0], runs->views[runs->baseline_count]}};
    checker.builds = runs->baseline_count ? builds_match(checker.sides, &result->arena) : NULL;
    bool *needs_review = ARENA_NEW(&result->arena, bool, rule_count);
    struct table *table = result_table(result, TABLE_ROWS, "rows", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    enum verdict gravest = VERDICT_PASS;
    for (size_t i = 0; needs_review && i < rule_count; i++) {
        struct outcome outcome = judge(runs, &rules[i], result);
        add_row(table, &checker, &rules[i], &outcome, result);
        needs_review[i] =
            is_for_review && has_culprit(&rules[i], &outcome) && rules[i].subject != RULE_LATENCY;
        add_notes(runs, &rules[i], &outcome, result);
        gravest = outcome.verdict > gravest ? outcome.verdict : gravest;
    }
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "verdict"}, VERDICT_NAMES[gravest]);
    result_say(result, "Verdict: %s", VERDICT_NAMES[gravest]);
    for (size_t i = 0; needs_review && i < rule_count; i++) {
        if (needs_review[i]) {
            add_review(&checker, &rules[i], result);
        }
    }
    code_describe_libraries(checker.builds, result);
    for (size_t run = 0; run <= runs->baseline_count; run++) {
        describe_input(&runs->views[run], result);
    }
    return gravest;
}
