#include "analyzer/cli/request.h"
#include "analyzer/query/describe.h"

static const struct flag FLAGS[] = {
    {"self", NULL, "count only what the method did itself", 0},
    {0},
};

static bool answer(struct request *request, struct error *error)
{
    struct call_tree_options options = {
        .walk = {.is_inverted = true,
                 .starts_at_leaf_only = arguments_has(request->arguments, "self")}};
    struct view view;
    if (!request_read_calls(request, &options, error) ||
        !request_open_method(request, &view, &options.walk.start, error)) {
        return false;
    }
    describe_view(&view, &request->result);
    call_tree_table(&view, &options, &request->result);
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
