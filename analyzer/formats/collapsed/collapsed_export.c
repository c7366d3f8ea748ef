/* One line for each stack: its methods from the root, joined by ';', and its value in base units.
 */
#include "analyzer/engine/stats/tree.h"
#include "analyzer/formats/export_format.h"

#include <string.h>

struct line {
    const char *path;
    double value;
};

/* The format has no escapes, so what would break a line is replaced. */
static const char *path_of(const struct view *view, uint32_t id, struct arena *arena)
{
    struct stack stack = view_stack(view, id);
    size_t size = 1;
    for (size_t i = 0; i < stack.depth; i++) {
        size += strlen(model_method_name(view->model, stack.frames[i])) + 1;
    }
    char *path = ARENA_NEW(arena, char, size);
    char *end = path;
    for (size_t i = stack.depth; path && i-- > 0;) {
        for (const char *name = model_method_name(view->model, stack.frames[i]); *name; name++) {
            *end++ = (char)(*name == ';' || (unsigned char)*name < ' ' ? '_' : *name);
        }
        *end++ = i > 0 ? ';' : '\0';
    }
    return path ? path : "";
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(((const struct line *)left)->path, ((const struct line *)right)->path);
}

static bool write_collapsed(const struct view *view, FILE *out, struct error *error)
{
    struct arena arena = {0};
    size_t stack_count = view->model->stacks.keys.count;
    const struct tally *tallies = tally_stacks(view, &arena);
    struct line *lines = ARENA_NEW(&arena, struct line, stack_count);
    size_t count = 0;
    for (uint32_t id = 0; !arena.failed && id < stack_count; id++) {
        if (tallies[id].value > 0) {
            lines[count++] = (struct line){path_of(view, id, &arena), tallies[id].value};
        }
    }
    array_sort(lines, count, sizeof *lines, compare_lines);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && compare_lines(&lines[i], &lines[i + 1]) == 0) {
            lines[i + 1].value += lines[i].value; /* the stacks differ only in their lines */
        } else {
            fprintf(out, "%s %.0f\n", lines[i].path, lines[i].value);
        }
    }
    bool has_memory = !arena.failed;
    arena_release(&arena);
    return has_memory || error_out_of_memory(error);
}

const struct export_format collapsed_export = {
    .name = "collapsed",
    .extension = ".collapsed",
    .write = write_collapsed,
};
