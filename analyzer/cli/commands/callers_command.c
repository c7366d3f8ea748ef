#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/describe.h"

static const struct flag FLAGS[] = {
    {"self", NULL, "count only what the method did itself", 0},
    {0},
};

static bool answer(struct query *query, struct error *error)
{
    struct call_tree_options options = {
        .walk = {.is_inverted = true,
                 .starts_at_leaf_only = arguments_has(query->arguments, "self")}};
    struct view view;
    if (!query_read_calls(query, &options, error) ||
        !query_open_method(query, &view, &options.walk.start, error)) {
        return false;
    }
    describe_view(&view, &query->result);
    call_tree_table(&view, &options, &query->result);
    return true;
}

const struct command callers_command = {
    .name = "callers",
    .summary = "Show the back traces of a method",
    .usage = "METHOD INPUT... [FLAGS]",
    .description =
        "Each row is called by the rows that are indented under it. The package of METHOD\n"
        "may be left out.\n",
    .examples = "  jvmprof callers java.util.Arrays.copyOf run.pb.gz --metric alloc\n"
                "  jvmprof callers HashMap.get run.pb.gz --self --by line --depth 3\n",
    .flags = {FLAGS, CALL_FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
