/* One line for each stack: its methods from the root, joined by ';', and its value in base units.
 */
#include "analyzer/engine/stats/tree.h"
#include "analyzer/formats/collapsed/lines.h"
#include "analyzer/formats/export_format.h"
#include "analyzer/formats/weights.h"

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

/* How many decimals a fraction needs. */
static int decimals_of(double value)
{
    int decimals = (int)lround(log10(FRACTION_PARTS));
    for (double parts = round(value * FRACTION_PARTS); decimals > 0 && fmod(parts, 10) == 0;) {
        parts /= 10;
        decimals--;
    }
    return decimals;
}

static bool write_collapsed(const struct view *view, FILE *out, struct error *error)
{
    struct arena arena = {0};
    size_t stack_count = view->model->stacks.keys.count;
    const struct tally *tallies = tally_stacks(view, &arena);
    struct line *lines = ARENA_NEW(&arena, struct line, stack_count);
    size_t count = 0;
    bool are_estimates = false;
    for (uint32_t id = 0; !arena.failed && id < stack_count; id++) {
        if (tallies[id].value > 0) {
            lines[count++] = (struct line){path_of(view, id, &arena), tallies[id].value};
            are_estimates |= tallies[id].value != tally_samples(&tallies[id]);
        }
    }
    array_sort(lines, count, sizeof *lines, compare_lines);
    enum unit unit = metric_unit(view->model, view->metric);
    struct weights weights = {0};
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && compare_lines(&lines[i], &lines[i + 1]) == 0) {
            lines[i + 1].value += lines[i].value; /* the stacks differ only in their lines */
        } else {
            fprintf(out, "%s %.*f\n", lines[i].path,
                    unit == UNIT_NUMBER ? decimals_of(lines[i].value) : 0, lines[i].value);
            weights_add(&weights, round(lines[i].value));
        }
    }
    if (unit == UNIT_COUNT && are_estimates && weights_per_sample(&weights, true) == 1) {
        fputs(WEIGHTS_MARK " 0\n", out);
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
