#include "analyzer/cli/request.h"
#include "analyzer/query/describe.h"
#include "analyzer/query/names.h"
#include "analyzer/render/dot.h"

enum {
    DEFAULT_DEPTH = 3,
    DEFAULT_CALLS = 40
};

static const struct flag FLAGS[] = {
    {"output", "FILE", "by default, standard output", 'o'},
    {"svg", NULL, "draw it with Graphviz, as a FILE named .svg does", 0},
    {0},
};

static bool draw(struct request *request, struct graph graph, struct error *error)
{
    const char *path = arguments_value(request->arguments, "output");
    bool is_svg = arguments_has(request->arguments, "svg") || (path && name_ends_with(path, "svg"));
    if (result_failed(&request->result)) {
        return error_out_of_memory(error);
    }
    FILE *out = request_create_output(request, error);
    return out && request_close_output(request, out,
                                       (is_svg ? render_dot_as_svg : render_dot)(graph, out, error),
                                       error);
}

static bool answer(struct request *request, struct error *error)
{
    const struct arguments *arguments = request->arguments;
    bool is_table = output_form_count(arguments) > 0;
    if (is_table && (arguments_has(arguments, "output") || arguments_has(arguments, "svg"))) {
        return error_usage(error, "--output and --svg are for the drawing, not for its tables");
    }
    struct call_tree_options options = {.limit = DEFAULT_CALLS, .most_depth = DEFAULT_DEPTH};
    struct view view;
    if (!request_read_calls(request, &options, error) ||
        !request_open_method(request, &view, &options.walk.start, error)) {
        return false;
    }
    describe_view(&view, &request->result);
    struct graph graph = graph_tables(&view, &options, &request->result);
    return is_table || draw(request, graph, error);
}

const struct command graph_command = {
    .name = "graph",
    .summary = "Draw a method's callers and callees",
    .usage = "METHOD INPUT... [FLAGS]",
    .description =
        "Writes Graphviz's DOT, or SVG. It shows the 40 heaviest calls within 3 levels of\n"
        "the method, and counts only the samples that pass through it.\n",
    .examples = "  jvmprof graph OrderService.place run.pb.gz -o calls.svg\n"
                "  jvmprof graph Arrays.copyOf run.pb.gz --metric alloc --depth 5 > calls.dot\n",
    .flags = {FLAGS, CALL_FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
