#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/check/check.h"
#include "analyzer/engine/reports/requests/per.h"
#include "analyzer/engine/reports/warm_up.h"
#include "analyzer/engine/select/endpoints.h"

#include <math.h>
#include <string.h>

static const struct flag FLAGS[] = {
    {"baseline", "INPUT", "a run to compare with; repeatable", 0},
    {"max", "RULE", "an upper limit; repeatable", 0},
    {"min", "RULE", "a lower limit, as for throughput; repeatable", 0},
    {"per", "request|N,...",
     "compare per request: by the requests that the inputs\n"
     "counted, or by before=N,after=M, which are the\n"
     "requests served after the warm-up",
     0},
    {"warmup", "TIME|auto",
     "skip this much at the start of every input; auto\nskips until each is steady", 0},
    {0},
};

struct rules {
    struct rule *items;
    size_t count;
    unsigned wanted_events;
};

static bool read_rules(struct query *query, const struct runs *runs, bool has_per,
                       struct rules *rules, struct error *error)
{
    size_t maximum_count;
    size_t minimum_count;
    const char *const *maximums = arguments_values(query->arguments, "max", &maximum_count);
    const char *const *minimums = arguments_values(query->arguments, "min", &minimum_count);
    rules->count = maximum_count + minimum_count;
    rules->items = ARENA_NEW(&query->arena, struct rule, rules->count);
    if (!rules->items) {
        return error_out_of_memory(error);
    }
    for (size_t i = 0; i < rules->count; i++) {
        struct rule *rule = &rules->items[i];
        bool is_minimum = i >= maximum_count;
        const char *text = is_minimum ? minimums[i - maximum_count] : maximums[i];
        if (!rule_parse(rule, text, is_minimum, has_per, error)) {
            return false;
        }
        if (rule->is_relative && runs->baseline_count == 0) {
            return error_usage(error, "the rule '%s' needs a --baseline", text);
        }
        rules->wanted_events |= 1U << metric_kind(rule->metric);
        rules->wanted_events |=
            rule->subject == RULE_LATENCY ? 1U << EVENT_WALL | 1U << EVENT_LOCK : 0;
        rules->wanted_events |= check_needs_requests(runs, rule) ? ANY_REQUEST : 0;
    }
    return rules->count > 0 || error_usage(error, "give a rule, such as --max alloc=+10%%");
}

static bool skip_warmup(struct query *query, struct view *view, double warmup_ns,
                        struct error *error)
{
    if (warmup_ns == 0) {
        return true;
    }
    if (view->model->is_untimed) {
        return error_set(error, view->input, "it has no times, so no warm-up can be skipped");
    }
    struct span rest = {view->window.start_ns + llround(warmup_ns), view->window.end_ns};
    const char *whole = view_argument(view, &query->arena);
    *view = view_with_window(view, rest);
    view_select_slow(view, &query->arena);
    return rest.start_ns < rest.end_ns || error_set(error, whole, "it ends within the warm-up");
}

static bool skip_until_steady(struct query *query, struct view *view, struct error *error)
{
    struct warm_up warm_up = warm_up_measure(view, &query->arena);
    const char *whole = view_argument(view, &query->arena);
    if (!warm_up.is_known || !warm_up.is_steady) {
        return error_set(error, whole, "%s; give --warmup a time",
                         warm_up.is_known ? "it is not steady by its end"
                                          : "it has no timed CPU samples of the JIT compiler");
    }
    result_note(&query->result, "%s is %s.", whole, warm_up_text(view, &warm_up, &query->arena));
    return skip_warmup(query, view, (double)(warm_up.steady_ns - view->window.start_ns), error);
}

static bool open_runs(struct query *query, struct runs *runs, unsigned wanted_events,
                      struct error *error)
{
    const struct arguments *arguments = query->arguments;
    const char *const *baselines = arguments_values(arguments, "baseline", &runs->baseline_count);
    size_t count = runs->baseline_count + 1;
    const char **operands = ARENA_NEW(&query->arena, const char *, count);
    struct view *views = ARENA_NEW(&query->arena, struct view, count);
    if (!operands || !views) {
        return error_out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        operands[i] = i < runs->baseline_count ? baselines[i] : arguments->operands.items[0];
    }
    double warmup_ns = 0;
    const char *warmup = arguments_value(arguments, "warmup");
    bool is_auto = warmup && strcmp(warmup, "auto") == 0;
    wanted_events |= is_auto ? 1U << EVENT_CPU : 0;
    bool is_open =
        (is_auto || arguments_quantity(arguments, "warmup", UNIT_NANOSECONDS, &warmup_ns, error)) &&
        query_open_each(query, operands, count, wanted_events, views, error);
    for (size_t i = 0; is_open && i < count; i++) {
        is_open = is_auto ? skip_until_steady(query, &views[i], error)
                          : skip_warmup(query, &views[i], warmup_ns, error);
    }
    runs->views = views;
    return is_open;
}

/* Without --per, a rule that ends in /request needs the inputs to have counted them. */
static bool check_counts(const struct runs *runs, const struct rules *rules, struct error *error)
{
    for (size_t i = 0; i < rules->count; i++) {
        if (rules->items[i].is_per_request &&
            !model_has_requests(runs->views[runs->baseline_count].model)) {
            return error_usage(error, "the rule '%s' needs the count of requests, from --per",
                               rules->items[i].text);
        }
    }
    return true;
}

static bool answer(struct query *query, struct error *error)
{
    static const int EXIT_CODES[] = {
        [VERDICT_PASS] = EXIT_OK,
        [VERDICT_INCONCLUSIVE] = EXIT_INCONCLUSIVE,
        [VERDICT_FAIL] = EXIT_REGRESSION,
    };
    if (query->arguments->operands.count != 1) {
        return error_usage(error, "give one run to check, and --baseline before each baseline");
    }
    struct runs runs = {0};
    struct rules rules = {0};
    arguments_values(query->arguments, "baseline", &runs.baseline_count);
    struct per per;
    if (!per_read(&per, query, runs.baseline_count + 1, error)) {
        return false;
    }
    runs.requests = per.counts;
    if (!read_rules(query, &runs, per.is_given, &rules, error) ||
        !open_runs(query, &runs, rules.wanted_events, error) ||
        (!per.is_given && !check_counts(&runs, &rules, error))) {
        return false;
    }
    bool is_for_review = arguments_has(query->arguments, "markdown");
    query->exit_code =
        EXIT_CODES[check_report(&runs, rules.items, rules.count, is_for_review, &query->result)];
    return true;
}

const struct command check_command = {
    .name = "check",
    .summary = "Fail a build whose run regressed",
    .usage = "AFTER [--baseline BEFORE]... --max RULE... [FLAGS]",
    .description =
        "A RULE is NAME=LIMIT. NAME is a metric, latency-p99 or pause-p99 (or any\n"
        "percentile), latency-max, pause-max, errors or throughput. LIMIT is a change from\n"
        "the baselines, as in +10%, or an amount, as in 20kB/request, 1.5s/s or 50ms.\n"
        "Prefer --per request: rates per second swing between identical runs, and the CPU\n"
        "time and bytes of requests are counted exactly.\n\n"
        "Exits with 0 for a pass, 3 for a regression, and 4 if noise could explain the\n"
        "result. --markdown gives a comment for a pull request, with the guilty lines and\n"
        "whether they were edited.\n",
    .examples = "  jvmprof check new.pb.gz --baseline old.pb.gz --per request --max alloc=+5%\n"
                "  jvmprof check new.pb.gz --request 'GET /orders' --max latency-p99=200ms\n"
                "  jvmprof check new.pb.gz --warmup 30s --max pause-p99=50ms \\\n"
                "      --min throughput=95% --markdown\n",
    .flags = {FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
