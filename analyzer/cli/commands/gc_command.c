#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/gc/report.h"
#include "analyzer/engine/select/window.h"

#include <strings.h>

#define GC_EVENTS (1U << EVENT_ALLOC)

static const struct flag FLAGS[] = {
    {"explain", "PAUSE", "explain the 'longest' pause, or the nearest to a time", 0},
    {"baseline", "INPUT", "compare with this input or window", 0},
    {"list", NULL, "list every pause", 0},
    {0},
};

static bool explain(struct query *query, const struct view *view, struct error *error)
{
    const char *which = arguments_value(query->arguments, "explain");
    const struct gc_pause *pause = gc_longest_pause(view);
    if (strcasecmp(which, "longest") != 0) {
        int64_t time_ns;
        if (!window_parse_moment(which + (*which == '@'), view->model, &time_ns, error)) {
            return false;
        }
        if (time_ns < view->model->extent.start_ns || time_ns > view->model->extent.end_ns) {
            return error_set(error, NULL, "%s is outside the input", which);
        }
        pause = gc_nearest_pause(view, time_ns);
    }
    if (!pause) {
        return error_set(error, NULL, "%s has no GC pause to explain",
                         view_argument(view, &query->arena));
    }
    gc_explain(view, pause, &query->result);
    return true;
}

static bool answer(struct query *query, struct error *error)
{
    const struct arguments *arguments = query->arguments;
    const char *baseline = arguments_value(arguments, "baseline");
    bool lists = arguments_has(arguments, "list");
    if (lists + arguments_has(arguments, "explain") + (baseline != NULL) > 1) {
        return error_usage(error, "give only one of --explain, --baseline and --list");
    }
    struct view view;
    struct view before;
    if (!query_open_all(query, GC_EVENTS | (arguments_has(arguments, "explain") ? WHOLE_TIME : 0),
                        &view, error) ||
        (baseline && !query_open(query, &baseline, 1, GC_EVENTS, &before, error))) {
        return false;
    }
    if (baseline) {
        gc_compare(&before, &view, &query->result);
    } else if (arguments_has(arguments, "explain")) {
        return explain(query, &view, error);
    } else {
        (lists ? gc_list : gc_report)(&view, &query->result);
    }
    return true;
}

const struct command gc_command = {
    .name = "gc",
    .summary = "Report GC pauses, throughput and heap use, or explain a pause",
    .usage = "INPUT... [FLAGS]",
    .description =
        "Throughput is the share of time outside pauses. The selection flags narrow the\n"
        "allocation that --explain shows.\n",
    .examples = "  jvmprof gc run.pb.gz\n"
                "  jvmprof gc run.pb.gz gc.log --explain longest\n"
                "  jvmprof gc run.pb.gz@30s.. --baseline run.pb.gz@..30s\n",
    .flags = {FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
