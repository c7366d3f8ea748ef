#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/check.h"

#include <math.h>

static const struct flag FLAGS[] = {
    {"baseline", "INPUT", "a run to compare with; repeatable", 0},
    {"max", "RULE", "an upper limit; repeatable", 0},
    {"min", "RULE", "a lower limit, as for throughput; repeatable", 0},
    {"per", "N[,N...]",
     "the requests that each baseline and then the run\nserved, after the warm-up; one N stands "
     "for all",
     0},
    {"warmup", "TIME", "skip this much at the start of every input", 0},
    {0},
};

struct rules {
    struct rule *items;
    size_t count;
    unsigned wanted_events;
};

static bool read_rules(struct query *query, const struct runs *runs, struct rules *rules,
                       struct error *error)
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
        if (!rule_parse(rule, text, is_minimum, runs->requests != NULL, error)) {
            return false;
        }
        if (rule->is_relative && runs->baseline_count == 0) {
            return error_usage(error, "the rule '%s' needs a --baseline", text);
        }
        rules->wanted_events |= 1U << metric_kind(rule->metric);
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
    return rest.start_ns < rest.end_ns || error_set(error, whole, "it ends within the warm-up");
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
    bool is_open = arguments_quantity(arguments, "warmup", UNIT_NANOSECONDS, &warmup_ns, error) &&
                   query_open_each(query, operands, count, wanted_events, views, error);
    for (size_t i = 0; is_open && i < count; i++) {
        is_open = skip_warmup(query, &views[i], warmup_ns, error);
    }
    runs->views = views;
    return is_open;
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
    if (!query_read_per(query, runs.baseline_count + 1, &runs.requests, error) ||
        !read_rules(query, &runs, &rules, error) ||
        !open_runs(query, &runs, rules.wanted_events, error)) {
        return false;
    }
    query->exit_code = EXIT_CODES[check_report(&runs, rules.items, rules.count, &query->result)];
    return true;
}

const struct command check_command = {
    .name = "check",
    .summary = "Fail a build whose run regressed",
    .usage = "AFTER [--baseline BEFORE]... --max RULE... [FLAGS]",
    .description =
        "A RULE is NAME=LIMIT. NAME is a metric, pause-p99 (or any percentile), pause-max\n"
        "or throughput. LIMIT is a change from the baselines, as in +10%, or an amount, as\n"
        "in 20kB/request, 1.5s/s or 50ms. With --per, metrics are per request; prefer\n"
        "that, as rates per second swing between identical runs.\n\n"
        "Exits with 0 for a pass, 3 for a regression, and 4 if noise could explain the\n"
        "result.\n",
    .examples = "  jvmprof check new.pb.gz --baseline old.pb.gz --per 50000 --max alloc=+10%\n"
                "  jvmprof check new.pb.gz --warmup 30s --max pause-p99=50ms \\\n"
                "      --min throughput=95% --markdown\n",
    .flags = {FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
