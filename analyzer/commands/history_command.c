#include "analyzer/cli/request.h"
#include "analyzer/fleet/ask.h"

#define LONGEST_STEP_NS (366.0 * 24 * 3600 * NS_PER_SECOND)

enum {
    DEFAULT_METHODS = 5
};

const struct flag HISTORY_FLAGS[] = {
    {"metric", "METRIC", "cpu (default), wall, alloc, alloc-objects, live, lock", 'm'},
    {"total", NULL, "chart totals, which include callees, and not self", 0},
    {"share", NULL, "chart shares of the whole, and not rates", 0},
    {"limit", "N", "chart the N heaviest methods (default 5); 0 is all", 'n'},
    {"method", "NAME", "chart this method instead; repeatable", 0},
    {"step", "LENGTH", "the time that one point stands for, as in 1h", 0},
    {0},
};

bool history_answer(const struct arguments *arguments, const struct fleet_query *query,
                    struct result *result, struct error *error)
{
    struct history_options options = {.metric = METRIC_CPU,
                                      .uses_totals = arguments_has(arguments, "total"),
                                      .is_share = arguments_has(arguments, "share"),
                                      .limit = DEFAULT_METHODS};
    options.methods.items = arguments_values(arguments, "method", &options.methods.count);
    double step_ns = 0;
    if (!arguments_metric(arguments, &options.metric, error) ||
        !arguments_count(arguments, "limit", &options.limit, error) ||
        !arguments_quantity(arguments, "step", UNIT_NANOSECONDS, &step_ns, error)) {
        return false;
    }
    if (arguments_has(arguments, "step") &&
        (step_ns < NS_PER_SECOND || step_ns > LONGEST_STEP_NS)) {
        return error_usage(error, "--step goes from 1s to 366d");
    }
    options.step_ns = (int64_t)step_ns;
    return fleet_history(query, &options, result, error);
}

static int run(const struct arguments *arguments, struct error *error)
{
    return fleet_ask(arguments, history_answer, error);
}

const struct command history_command = {
    .name = "history",
    .summary = "Chart the heaviest methods over days, and mark new versions",
    .usage = "FOLDER... [FLAGS]",
    .description =
        "Without --since it shows the last 30 days that the folder holds. Rates are per\n"
        "replica, and no finer in time than the files. Each file is read once, and its\n"
        "summary kept in ~/.cache/jvmprof, which can be deleted at any time.\n",
    .examples = "  jvmprof history /var/lib/jvmprof --service shop\n"
                "  jvmprof history /var/lib/jvmprof --since 7d --metric alloc --share\n"
                "  jvmprof history /var/lib/jvmprof --total --method OrderHandler.handle --csv\n",
    .flags = {HISTORY_FLAGS, FILTER_FLAGS, OUTPUT_FLAGS},
    .run = run,
};
