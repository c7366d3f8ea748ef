#include "analyzer/cli/request.h"
#include "analyzer/query/describe.h"

static const struct flag FLAGS[] = {
    {"bottom-up", NULL, "start at the leaves, and list their callers", 0},
    {0},
};

static bool answer(struct request *request, struct error *error)
{
    struct call_tree_options options = {.walk.is_inverted =
                                            arguments_has(request->arguments, "bottom-up")};
    struct view view;
    if (!request_read_calls(request, &options, error) ||
        !request_open_all(request, METRIC_EVENTS | TOTALS_ONLY, &view, error)) {
        return false;
    }
    describe_view(&view, &request->result);
    call_tree_table(&view, &options, &request->result);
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
