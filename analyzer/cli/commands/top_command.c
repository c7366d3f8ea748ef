#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/growth.h"
#include "analyzer/engine/reports/requests/per.h"

enum {
    FLAT_ROWS = 20,
    NESTED_ROWS = 5
};

static const struct flag FLAGS[] = {
    {"total", NULL, "rank by total, which includes callees, and not by self", 0},
    {"growing", NULL, "rank the live heap or native memory by growth per second", 0},
    {"per", "request|N", "divide by the requests that the input counted, or by N", 0},
    {0},
};

static bool choose_growth(struct query *query, struct row_options *options, struct error *error)
{
    if (!arguments_has(query->arguments, "metric")) {
        query->selection.metric = METRIC_LIVE;
    }
    if (!metric_is_level(query->selection.metric)) {
        return error_usage(error, "--growing goes with --metric live or native");
    }
    if (arguments_has(query->arguments, "per")) {
        return error_usage(error, "--growing is per second, and takes no --per");
    }
    query->is_metric_settled = true;
    options->levels[0] = query->selection.metric == METRIC_NATIVE ? &BY_OWN : &BY_SITE;
    return query_list(query, "by").count <= 1 ||
           error_usage(error, "--growing takes one level of --by");
}

static bool answer(struct query *query, struct error *error)
{
    bool is_growth = arguments_has(query->arguments, "growing");
    struct row_options options = {
        .levels = {&BY_METHOD},
        .level_count = 1,
        .limit = query_list(query, "by").count > 1 ? NESTED_ROWS : FLAT_ROWS,
        .uses_totals = arguments_has(query->arguments, "total"),
    };
    struct view view;
    struct per per;
    if ((is_growth && !choose_growth(query, &options, error)) ||
        !query_read_rows(query, &options, error) || !per_read(&per, query, 1, error) ||
        !query_open_all(query, METRIC_EVENTS | TOTALS_ONLY, &view, error) ||
        !per_check(&per, &view, 1, error)) {
        return false;
    }
    if (per.is_given) {
        options.per = per.counts ? (struct divisor){.all = *per.counts}
                                 : divisor_of_requests(&view, &query->arena);
    }
    describe_view_per(&view, options.per.all, &query->result);
    (is_growth ? growth_table : top_table)(&view, &options, &query->result);
    return true;
}

const struct command top_command = {
    .name = "top",
    .summary = "List where CPU, waiting or memory goes",
    .usage = "INPUT... [FLAGS]",
    .description =
        "SELF is what a method did itself, and TOTAL includes its callees. MOSTLY FROM is\n"
        "the line of your own code under which most of the row's self ran. Several levels\n"
        "of --by drill down: each level breaks down the row above it.\n"
        "With --per request, a row of --by request is divided by its own requests.\n",
    .examples = "  jvmprof top run.pb.gz\n"
                "  jvmprof top run.pb.gz --metric alloc --by site\n"
                "  jvmprof top run.pb.gz --by request,own --per request\n"
                "  jvmprof top run.pb.gz@21s+1s --by thread,binary,method\n"
                "  jvmprof top run.pb.gz --metric live --growing\n"
                "  jvmprof top run.pb.gz --metric native --growing\n",
    .flags = {FLAGS, ROW_FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
