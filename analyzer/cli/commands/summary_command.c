#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/summary.h"

enum {
    DEFAULT_ROWS = 3
};

static const struct flag FLAGS[] = {
    {"limit", "N", "the most rows of each metric; 0 shows all", 'n'},
    {0},
};

static bool answer(struct query *query, struct error *error)
{
    size_t limit = DEFAULT_ROWS;
    struct view view;
    if (!arguments_count(query->arguments, "limit", &limit, error) ||
        !query_open_all(query, ALL_EVENTS | MAY_THIN | WHOLE_REQUESTS, &view, error)) {
        return false;
    }
    summary_report(&view, limit, &query->result);
    return query_quote_sources(query, error);
}

const struct command summary_command = {
    .name = "summary",
    .summary = "Say what was recorded, and what to look at first",
    .usage = "INPUT... [FLAGS]",
    .examples = "  jvmprof summary run.pb.gz\n"
                "  jvmprof summary recordings/@-10m..\n",
    .flags = {FLAGS, SOURCE_FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
