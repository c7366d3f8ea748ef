#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/select/names.h"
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

static bool draw(struct query *query, struct graph graph, struct error *error)
{
    const char *path = arguments_value(query->arguments, "output");
    bool is_svg = arguments_has(query->arguments, "svg") || (path && name_ends_with(path, "svg"));
    if (result_failed(&query->result)) {
        return error_out_of_memory(error);
    }
    FILE *out = query_create_output(query, error);
    return out &&
           query_close_output(query, out,
                              (is_svg ? render_dot_as_svg : render_dot)(graph, out, error), error);
}

static bool answer(struct query *query, struct error *error)
{
    const struct arguments *arguments = query->arguments;
    bool is_table = output_form_count(arguments) > 0;
    if (is_table && (arguments_has(arguments, "output") || arguments_has(arguments, "svg"))) {
        return error_usage(error, "--output and --svg are for the drawing, not for its tables");
    }
    struct call_tree_options options = {.limit = DEFAULT_CALLS, .max_depth = DEFAULT_DEPTH};
    struct view view;
    if (!query_read_calls(query, &options, error) ||
        !query_open_method(query, &view, &options.walk.start, error)) {
        return false;
    }
    if (options.walk.first_level) {
        return error_usage(error,
                           "a graph has no place for --by request; choose one with --request");
    }
    describe_view(&view, &query->result);
    struct graph graph = graph_tables(&view, &options, &query->result);
    return is_table || draw(query, graph, error);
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
