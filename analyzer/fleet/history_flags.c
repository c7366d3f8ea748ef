#include "analyzer/fleet/history_flags.h"

#include "analyzer/engine/reports/query.h"
#include "analyzer/engine/select/names.h"

#include <string.h>

#define MAX_STEP_NS (366.0 * 24 * 3600 * NS_PER_SECOND)

enum {
    DEFAULT_METHODS = 5
};

const struct flag HISTORY_FLAGS[] = {
    {"metric", "METRIC", "cpu (default), or one of\n" OTHER_METRIC_NAMES, 'm'},
    {"total", NULL, "chart totals, which include callees, and not self", 0},
    {"share", NULL, "chart shares of the whole, and not rates", 0},
    {"limit", "N", "chart the N heaviest methods (default 5); 0 is all", 'n'},
    {"method", "NAME", "chart this method instead; repeatable", 0},
    {"signatures", NULL, "tell overloads apart by their parameter types", 0},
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
    if (arguments_has(arguments, "step") && (step_ns < NS_PER_SECOND || step_ns > MAX_STEP_NS)) {
        return error_usage(error, "--step goes from 1s to 366d");
    }
    options.step_ns = (int64_t)step_ns;
    struct fleet_query asked = *query;
    asked.shows_signatures = arguments_has(arguments, "signatures");
    for (size_t i = 0; i < options.methods.count; i++) {
        asked.shows_signatures |=
            strchr(name_as_pasted(&result->arena, options.methods.items[i]), '(') != NULL;
    }
    return fleet_history(&asked, &options, result, error);
}
