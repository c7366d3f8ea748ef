#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/requests/list.h"
#include "analyzer/engine/reports/requests/table.h"
#include "analyzer/engine/reports/requests/tail.h"
#include "profile/format.h"

enum {
    TABLE_ROWS_SHOWN = 30,
    OTHER_ROWS_SHOWN = 10,
};

#define TIME_EVENTS (1U << EVENT_CPU | 1U << EVENT_WALL | 1U << EVENT_LOCK)

static const struct flag FLAGS[] = {
    {"list", NULL, "list the slowest single requests, and what each did", 0},
    {"explain", "NAME", "say where the slow requests of this name spent their\nextra time", 0},
    {"limit", "N", "the most rows to show; 0 shows all", 'n'},
    {0},
};

static bool answer(struct query *query, struct error *error)
{
    const struct arguments *arguments = query->arguments;
    bool is_list = arguments_has(arguments, "list");
    struct name_list explained;
    explained.items = arguments_values(arguments, "explain", &explained.count);
    if (explained.count > 0 && (is_list || arguments_has(arguments, "request"))) {
        return error_usage(error,
                           "--explain names its request, and goes without --list and --request");
    }
    selection_add_filter(
        &query->selection,
        (struct label_filter){FORMAT_LABEL_REQUEST, explained, "explain", true, true},
        &query->arena);
    bool is_table = !is_list && explained.count == 0;
    size_t limit = is_table ? TABLE_ROWS_SHOWN : OTHER_ROWS_SHOWN;
    struct view view;
    if (!arguments_count(arguments, "limit", &limit, error) ||
        !query_open_all(
            query, is_table ? 1U << EVENT_CPU | 1U << EVENT_ALLOC : TIME_EVENTS | WHOLE_REQUESTS,
            &view, error)) {
        return false;
    }
    if (is_table) {
        requests_report(&view, limit, &query->result);
    } else if (is_list) {
        requests_list(&view, "rows", limit, &query->result);
    } else {
        tail_report(&view, limit, &query->result);
    }
    return true;
}

const struct command requests_command = {
    .name = "requests",
    .summary = "Show what each endpoint costs, and why its slow requests are slow",
    .usage = "INPUT... [FLAGS]",
    .description =
        "The table has every request, with CPU time and bytes from its threads' own\n"
        "counters. --explain sets the slowest 1%, or those of --slower-than, against the\n"
        "typical ones. A NAME may leave out the HTTP method.\n",
    .examples = "  jvmprof requests run.pb.gz\n"
                "  jvmprof requests run.pb.gz --explain 'POST /orders'\n"
                "  jvmprof requests run.pb.gz@20s..30s --list --slower-than 200ms\n",
    .flags = {FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
