#include "analyzer/render/dot.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/render/display.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define THICKEST_EDGE 5.0

enum {
    WIDEST_LABEL = 60
};

/* Inside quotes, Graphviz reads backslash escapes and HTML entities. */
static void put_quoted(const char *text, FILE *out)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') {
            fputc('\\', out);
        }
        fputc(*text, out);
        fputs(*text == '&' ? "amp;" : "", out);
    }
}

static const char *cell_text(const struct table *table, size_t row, size_t column,
                             struct arena *arena)
{
    return display_cell(arena, &table->columns.items[column], table_cell(table, row, column));
}

static void put_node(const struct table *nodes, size_t row, struct arena *arena, FILE *out)
{
    const char *name = cell_text(nodes, row, NODE_NAME, arena);
    fprintf(out, "  n%zu [label=\"", row);
    put_quoted(display_shorten(arena, name_without_package(name), WIDEST_LABEL), out);
    fprintf(out, "\\n%s (%s), self %s\" tooltip=\"", cell_text(nodes, row, NODE_TOTAL, arena),
            cell_text(nodes, row, NODE_PERCENT, arena), cell_text(nodes, row, NODE_SELF, arena));
    put_quoted(name, out);
    bool is_focus = table_cell(nodes, row, NODE_IS_FOCUS).number != 0;
    fprintf(out, "\"%s];\n", is_focus ? " fillcolor=\"#ffd591\" penwidth=2" : "");
}

bool render_dot(struct graph graph, FILE *out, struct error *error)
{
    struct arena arena = {0};
    fputs("digraph calls {\n"
          "  node [shape=box style=filled fillcolor=\"#f2f2f2\" fontname=\"sans-serif\"];\n"
          "  edge [color=\"#666666\" fontname=\"sans-serif\"];\n",
          out);
    for (size_t row = 0; row < graph.nodes->depths.count; row++) {
        put_node(graph.nodes, row, &arena, out);
    }
    for (size_t row = 0; row < graph.edges->depths.count; row++) {
        fprintf(out, "  n%.0f -> n%.0f [label=\" %s\" penwidth=%.1f];\n",
                table_cell(graph.edges, row, EDGE_CALLER_ROW).number,
                table_cell(graph.edges, row, EDGE_CALLEE_ROW).number,
                cell_text(graph.edges, row, EDGE_TOTAL, &arena),
                1 + (THICKEST_EDGE - 1) * table_cell(graph.edges, row, EDGE_PERCENT).number / 100);
    }
    fputs("}\n", out);
    bool has_memory = !arena.failed;
    arena_release(&arena);
    return has_memory || error_out_of_memory(error);
}

static bool run_graphviz(int input, int output, struct error *error)
{
    char *const words[] = {"dot", "-Tsvg", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child;
    int failure = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) {
        return error_set(error, NULL, "cannot run dot: %s; SVG needs the package graphviz",
                         strerror(failure));
    }
    int status = 0;
    return (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0) ||
           error_set(error, NULL, "Graphviz's dot failed");
}

bool render_dot_as_svg(struct graph graph, FILE *out, struct error *error)
{
    FILE *source = tmpfile();
    if (!source) {
        return error_from_errno(error, NULL, "create a temporary file");
    }
    bool is_drawn = render_dot(graph, source, error) &&
                    (fseek(source, 0, SEEK_SET) == 0 ||
                     error_from_errno(error, NULL, "write a temporary file")) &&
                    run_graphviz(fileno(source), fileno(out), error);
    fclose(source);
    return is_drawn;
}
