#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/threads.h"

enum {
    DEFAULT_ROWS = 20
};

static const struct flag FLAGS[] = {
    {"limit", "N", "the most threads to show; 0 shows all, idle ones too", 'n'},
    {"min", "PERCENT", "a thread with less of the load is idle (default 0.1%)", 0},
    {0},
};

static bool answer(struct query *query, struct error *error)
{
    struct row_options options = {.limit = DEFAULT_ROWS};
    unsigned wanted = 1U << metric_kind(query->selection.metric) | 1U << EVENT_WALL;
    struct view view;
    if (!query_read_rows(query, &options, error) || !query_open_all(query, wanted, &view, error)) {
        return false;
    }
    describe_view(&view, &query->result);
    threads_report(&view, options.limit, options.min_percent, &query->result);
    return true;
}

const struct command threads_command = {
    .name = "threads",
    .summary = "Show each thread's and pool's load over time, and its states",
    .usage = "INPUT... [FLAGS]",
    .description = "The states are shares of the window, and with ABSENT, when the thread was not\n"
                   "alive or not seen, they add up to 100%. What a selection flag leaves out is\n"
                   "FILTERED. The JVM's own threads have no states.\n",
    .examples = "  jvmprof threads run.pb.gz\n"
                "  jvmprof threads run.pb.gz@20s..30s --metric alloc\n",
    .flags = {FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
