/* A flame graph that needs no script: the root at the bottom, and each frame's numbers as its
 * tooltip. */
#include "analyzer/engine/reports/call_tree.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/sites.h"
#include "analyzer/formats/export_format.h"
#include "analyzer/render/display.h"

#include <string.h>

#define LETTER_WIDTH 6.7
#define NARROWEST_BOX 0.3

enum {
    PAGE_WIDTH = 1200,
    MARGIN = 10,
    GRAPH_WIDTH = PAGE_WIDTH - 2 * MARGIN,
    HEADING_HEIGHT = 50,
    ROW_HEIGHT = 16,
    BASELINE = 11,
    TEXT_INSET = 3,
    MIN_LETTERS = 4,
    LEGEND_STEP = 150,
};

static const struct {
    const char *colour;
    const char *meaning;
} FILLS[] = {
    [OWNED_BY_JVM] = {"#cfcfcf", "native, generated"},
    [OWNED_BY_JDK] = {"#a6cee9", "JDK"},
    [OWNED_BY_LIBRARY] = {"#f3e79b", "libraries"},
    [OWNED_BY_USER] = {"#f6a85c", "own code"},
};

struct flames {
    const struct view *view;
    struct tree tree;
    FILE *out;
    uint8_t *fills; /* by name */
    size_t height;
};

static void put_text(struct flames *flames, const char *text)
{
    for (text = display_escape(&flames->tree.arena, text); *text; text++) {
        if (strchr("<>&\"", *text)) {
            fprintf(flames->out, "&#%d;", *text);
        } else {
            fputc(*text, flames->out);
        }
    }
}

static bool choose_fills(struct flames *flames)
{
    const struct model *model = flames->view->model;
    struct tree *tree = &flames->tree;
    const uint8_t *ownerships = site_ownerships(model, &tree->arena);
    flames->fills = ARENA_NEW(&tree->arena, uint8_t, tree->names.keys.count);
    for (uint32_t frame = 0; !tree->arena.failed && frame < model->frames.keys.count; frame++) {
        const char *method = model_method_name(model, frame);
        uint32_t name = interner_find(&tree->names, method, strlen(method));
        if (name != NO_ID) {
            flames->fills[name] =
                ownerships[frame] < OWNED_BY_USER ? ownerships[frame] : OWNED_BY_USER;
        }
    }
    return !tree->arena.failed;
}

static void put_heading(struct flames *flames)
{
    const struct view *view = flames->view;
    struct arena *arena = &flames->tree.arena;
    fprintf(flames->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %zu\" "
            "font-family=\"monospace\" font-size=\"11\">\n"
            "<style>g:hover rect{stroke:#000}</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
            "<text x=\"%d\" y=\"20\" font-size=\"15\">",
            PAGE_WIDTH, flames->height, MARGIN);
    put_text(flames,
             arena_format(arena, "%s of %s: %s", metric_title(view->model, view->metric),
                          view_argument(view, arena),
                          amount_text(view, flames->tree.nodes.items->total->value, arena)));
    fputs("</text>\n", flames->out);
    for (size_t i = 0; i < COUNT_OF(FILLS); i++) {
        size_t left = MARGIN + i * LEGEND_STEP;
        fprintf(flames->out,
                "<rect x=\"%zu\" y=\"29\" width=\"11\" height=\"11\" fill=\"%s\"/>"
                "<text x=\"%zu\" y=\"39\">%s</text>\n",
                left, FILLS[i].colour, left + ROW_HEIGHT, FILLS[i].meaning);
    }
}

static void put_box(struct flames *flames, const struct node *node, double left, double width)
{
    struct arena *arena = &flames->tree.arena;
    const char *name = tree_name(&flames->tree, node);
    enum unit unit = metric_unit(flames->view->model, flames->view->metric);
    size_t top = flames->height - MARGIN - (size_t)node->depth * ROW_HEIGHT;
    fputs("<g><title>", flames->out);
    put_text(flames, name);
    fprintf(flames->out,
            " (%s, %.2f%%)</title><rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" "
            "fill=\"%s\" stroke=\"#fff\" stroke-width=\"0.4\"/>",
            quantity_format(node->total->value, unit).text, percent_of(width, GRAPH_WIDTH), left,
            top, width, ROW_HEIGHT - 1, FILLS[flames->fills[node->name]].colour);
    if (width - TEXT_INSET >= MIN_LETTERS * LETTER_WIDTH) {
        size_t letters = (size_t)((width - TEXT_INSET) / LETTER_WIDTH);
        const char *label = strlen(name) > letters ? name_without_package(name) : name;
        fprintf(flames->out, "<text x=\"%.2f\" y=\"%zu\">", left + TEXT_INSET, top + BASELINE);
        put_text(flames, display_shorten(arena, display_escape(arena, label), letters));
        fputs("</text>", flames->out);
    }
    fputs("</g>\n", flames->out);
}

static void put_graph(struct flames *flames)
{
    struct tree *tree = &flames->tree;
    double whole = tree->nodes.items->total->value;
    size_t count;
    const struct tree_row *rows = tree_rows(
        tree, (struct tree_cut){.min_weight = whole * NARROWEST_BOX / GRAPH_WIDTH}, &count);
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        depth = rows[i].depth >= depth ? rows[i].depth + 1 : depth;
    }
    double *lefts = ARENA_NEW(&tree->arena, double, depth + 1); /* of the next box at each depth */
    flames->height = HEADING_HEIGHT + depth * ROW_HEIGHT + MARGIN;
    put_heading(flames);
    for (size_t i = 0; lefts && i < count; i++) {
        const struct tree_row *row = &rows[i];
        double width = row->total->value / whole * GRAPH_WIDTH;
        if (!row->folded_count) {
            put_box(flames, row->node, MARGIN + lefts[row->depth], width);
        }
        lefts[row->depth + 1] = lefts[row->depth];
        lefts[row->depth] += width;
    }
    fputs("</svg>\n", flames->out);
}

static bool write_svg(const struct view *view, FILE *out, struct error *error)
{
    struct flames flames = {.view = view, .out = out};
    struct call_walk walk = {.dimension = &BY_METHOD, .min_share = NARROWEST_BOX / GRAPH_WIDTH};
    if (call_tree_build(&flames.tree, view, &walk) && choose_fills(&flames)) {
        put_graph(&flames);
    }
    bool has_memory = !flames.tree.arena.failed;
    tree_release(&flames.tree);
    return has_memory || error_out_of_memory(error);
}

const struct export_format svg_export = {
    .name = "svg",
    .extension = ".svg",
    .write = write_svg,
};
