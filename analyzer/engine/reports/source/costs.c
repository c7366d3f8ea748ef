#include "analyzer/engine/reports/source/costs.h"

#include <stdlib.h>

uint32_t line_costs_place(struct line_costs *costs, struct place place)
{
    uint32_t id = costs->failed ? NO_ID : interner_add(&costs->places, &place, sizeof place);
    if (id == costs->lines.count &&
        !ARRAY_APPEND(&costs->lines, (struct line_cost){.place = place})) {
        id = NO_ID;
    }
    costs->failed |= id == NO_ID;
    return id;
}

static void add_once(struct line_cost *line, uint32_t visit, struct tally *amount,
                     const struct tally *sum)
{
    if (line->visit != visit) {
        line->visit = visit;
        tally_add(amount, sum);
    }
}

static void add_metric(struct line_costs *costs, const struct view *view, enum side side,
                       size_t column, const uint32_t *line_of_frame)
{
    struct arena arena = {0};
    const struct tally *sums = tally_stacks(view, &arena);
    for (uint32_t id = 0; sums && id < view->model->stacks.keys.count; id++) {
        struct stack stack = sums[id].value > 0 ? view_stack(view, id) : (struct stack){0};
        uint32_t visit = ++costs->visits;
        for (size_t i = 0; i < stack.depth; i++) {
            if (line_of_frame[stack.frames[i]] == NO_ID) {
                continue;
            }
            struct line_cost *line = &costs->lines.items[line_of_frame[stack.frames[i]]];
            add_once(line, visit, &line->amounts[side][column], &sums[id]);
            add_once(&costs->whole, visit, &costs->whole.amounts[side][column], &sums[id]);
            if (i == 0 && side == SIDE_AFTER && view->metric == METRIC_CPU) {
                line->self_cpu_ns += sums[id].value;
            }
        }
    }
    costs->failed |= !sums;
    arena_release(&arena);
}

void line_costs_add(struct line_costs *costs, const struct view *view, enum side side,
                    const uint32_t *line_of_frame)
{
    for (size_t column = 0; column < costs->metric_count && !costs->failed; column++) {
        struct view each = view_with_metric(view, costs->metrics[column]);
        add_metric(costs, &each, side, column, line_of_frame);
    }
}

static int compare_places(const void *left, const void *right)
{
    struct place first = ((const struct line_cost *)left)->place;
    struct place second = ((const struct line_cost *)right)->place;
    return first.kind != second.kind ? COMPARE(first.kind, second.kind)
                                     : COMPARE(first.line, second.line);
}

bool line_has_cost(const struct line_cost *line, enum side first_side)
{
    for (int side = first_side; side < SIDE_COUNT; side++) {
        for (size_t column = 0; column < MAX_LISTED_METRICS; column++) {
            if (line->amounts[side][column].value > 0) {
                return true;
            }
        }
    }
    return false;
}

static bool are_near(struct place first, struct place second, size_t context)
{
    return first.kind == PLACE_LINE && second.kind == PLACE_LINE &&
           second.line - first.line <= context;
}

void line_costs_finish(struct line_costs *costs, enum side first_side, size_t context)
{
    struct line_cost *lines = costs->lines.items;
    array_sort(lines, costs->lines.count, sizeof *lines, compare_places);
    struct place previous = {PLACE_NO_LINE, 0}; /* the last with a cost */
    size_t count = 0;
    for (size_t i = 0, next = 0; i < costs->lines.count; i++) {
        while (next < costs->lines.count &&
               (next < i || !line_has_cost(&lines[next], first_side))) {
            next++;
        }
        bool is_near =
            context == SIZE_MAX || are_near(previous, lines[i].place, context) ||
            (next < costs->lines.count && are_near(lines[i].place, lines[next].place, context));
        previous = next == i ? lines[i].place : previous;
        if (next == i || (lines[i].is_declared && is_near)) {
            lines[count++] = lines[i];
        }
    }
    costs->lines.count = count;
}

void line_costs_release(struct line_costs *costs)
{
    free(costs->lines.items);
    interner_release(&costs->places);
}
