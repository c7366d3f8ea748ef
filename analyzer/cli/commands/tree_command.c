#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/describe.h"

static const struct flag FLAGS[] = {
    {"bottom-up", NULL, "start at the leaves, and list their callers", 0},
    {0},
};

static bool answer(struct query *query, struct error *error)
{
    struct call_tree_options options = {.walk.is_inverted =
                                            arguments_has(query->arguments, "bottom-up")};
    struct view view;
    if (!query_read_calls(query, &options, error) ||
        !query_open_all(query, METRIC_EVENTS | TOTALS_ONLY, &view, error)) {
        return false;
    }
    describe_view(&view, &query->result);
    call_tree_table(&view, &options, &query->result);
    return true;
}

const struct command tree_command = {
    .name = "tree",
    .summary = "Show the call tree of a metric",
    .usage = "INPUT... [FLAGS]",
    .description = "With --root, the method's outgoing calls are merged over all of its callers.\n",
    .examples = "  jvmprof tree run.pb.gz --root OrderService.place --depth 3\n"
                "  jvmprof tree run.pb.gz --metric alloc --tlab outside\n"
                "  jvmprof tree run.pb.gz --own com.acme --min 1%\n",
    .flags = {FLAGS, CALL_FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
