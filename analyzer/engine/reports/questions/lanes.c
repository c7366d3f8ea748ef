#include "analyzer/engine/reports/questions/charts.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/stats/steps.h"
#include "analyzer/engine/stats/tree.h"

#include <math.h>
#include <string.h>

enum {
    MAX_STEPS = 200,
    MAX_PARTS = (int)CAUSE_COUNT > (int)STATE_COUNT ? CAUSE_COUNT : STATE_COUNT
};

#define MIN_STEP_NS (50 * NS_PER_MILLISECOND)

struct cell_sums {
    double load;
    double part_ns[MAX_PARTS]; /* by state, or by cause */
};

struct lanes {
    struct view views[SIDE_COUNT]; /* of the load, and of the states */
    const struct causes *causes;   /* NULL if the parts are states */
    struct steps steps;
    struct tree threads;
    struct cell_sums **by_name; /* a cell for each step; NULL for a thread that is not shown */
};

/* The states are added too, so that a thread with no load has a lane. */
static bool rank_threads(struct lanes *lanes)
{
    const struct grouping grouping = {.levels = {&BY_THREAD}, .level_count = 1};
    struct tree *tree = &lanes->threads;
    if (!tree_start(tree) || !tree_add_groups(tree, &lanes->views[0], SIDE_BEFORE, &grouping) ||
        !tree_add_groups(tree, &lanes->views[1], SIDE_AFTER, &grouping)) {
        return false;
    }
    for (size_t id = 0; id < tree->nodes.count; id++) {
        tree->nodes.items[id].weight = tree->nodes.items[id].self[SIDE_BEFORE].value;
    }
    lanes->by_name = ARENA_NEW(&tree->arena, struct cell_sums *, tree->names.keys.count);
    return tree_sort(tree, 0);
}

/* A wall sample is a span of time, and is shared among the steps that it touches. */
static void spread(const struct steps *steps, struct span span, struct cell_sums *cells,
                   bool is_load, enum thread_state state, double value)
{
    double scale = value / (double)span_overlap(span, steps->window);
    for (size_t i = steps_index(steps, span.start_ns); i <= steps_index(steps, span.end_ns); i++) {
        double part = (double)span_overlap(span, steps_span(steps, i));
        part *= part > 0 && isfinite(scale) ? scale : 1;
        *(is_load ? &cells[i].load : &cells[i].part_ns[state]) += part;
    }
}

/* Asks for the causes of each step on its own, as a pause has its exact time. */
static void spread_causes(const struct lanes *lanes, const struct cursor *cursor, size_t event,
                          struct cell_sums *cells)
{
    const struct steps *steps = &lanes->steps;
    struct span span = wall_event_span(cursor->events, event);
    for (size_t i = steps_index(steps, span.start_ns); i <= steps_index(steps, span.end_ns); i++) {
        struct span step = steps_span(steps, i);
        double time_ns =
            (double)span_overlap(span, step) * wall_event_weight(cursor->events, event);
        unsigned left = cursor->view->causes ? cursor->view->wanted_causes : ALL_CAUSES;
        for (bool is_done = time_ns == 0; !is_done;) {
            struct cause_part part = causes_part(lanes->causes, event, step, left, true);
            cells[i].part_ns[part.cause] += time_ns * part.share;
            left &= ~(1U << part.cause);
            is_done = part.is_last;
        }
    }
}

static void fill_cells(struct lanes *lanes, const struct view *view, bool is_load)
{
    struct namer namer;
    if (!namer_start(&namer, view, &BY_THREAD, &lanes->threads.names, &lanes->threads.arena)) {
        return;
    }
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        uint32_t context = cursor.events->context[sample.index];
        struct cell_sums *cells = lanes->by_name[namer_context(&namer, context)];
        if (cells && !is_load && lanes->causes) {
            spread_causes(lanes, &cursor, sample.index, cells);
        } else if (cells && view->metric == METRIC_WALL) {
            struct span span = wall_event_span(cursor.events, sample.index);
            spread(&lanes->steps, span, cells, is_load, context_state(sample.context),
                   sample.value);
        } else if (cells && cursor.has_waits && cursor.events->count[sample.index] <= 1) {
            spread(&lanes->steps, lock_event_span(cursor.events, sample.index), cells, true,
                   STATE_UNKNOWN, sample.value);
        } else if (cells) {
            cells[steps_index(&lanes->steps, sample.time_ns)].load += sample.value;
        }
    }
}

/* Returns the names of the chosen threads, in the tree's arena. */
static const uint32_t *choose_lanes(struct lanes *lanes, size_t limit, const char *search,
                                    size_t *count, struct result *result)
{
    const struct view *view = lanes->views;
    const struct column columns[] = {{.key = "name"},
                                     {"total", NULL, metric_unit(view->model, view->metric), 0}};
    struct table *table = result_table(result, TABLE_ROWS, "lanes", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    struct tree *tree = &lanes->threads;
    uint32_t *names = ARENA_NEW(&tree->arena, uint32_t, tree->nodes.count);
    size_t hidden = 0;
    for (size_t rank = 0; names && rank < tree->nodes.items->child_count; rank++) {
        const struct node *node = tree_child_at(tree, tree->nodes.items, rank);
        if (search && !strcasestr(tree_name(tree, node), search)) {
            continue;
        }
        if (limit && *count == limit) {
            hidden++;
            continue;
        }
        names[(*count)++] = node->name;
        lanes->by_name[node->name] = ARENA_NEW(&tree->arena, struct cell_sums, lanes->steps.count);
        table_row(table, 0);
        table_text(table, tree_name(tree, node));
        table_number(table, node->weight);
    }
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    describe_window(view, record);
    record_number(record, (struct column){"step_ns", NULL, UNIT_NANOSECONDS, 0},
                  (double)lanes->steps.length_ns);
    record_number(record, (struct column){"hidden", NULL, UNIT_COUNT, 0}, (double)hidden);
    return names;
}

static const char *state_name(enum thread_state state)
{
    return state == STATE_UNKNOWN ? "unknown" : KNOWN_STRINGS[state_string(state)];
}

static void add_cells(const struct lanes *lanes, const uint32_t *names, size_t count,
                      struct result *result)
{
    const struct view *view = lanes->views;
    struct table *table = result_table(result, TABLE_ROWS, "cells", NULL);
    table_column(table, (struct column){"load", NULL, metric_unit(view->model, view->metric), 0});
    int part_count = lanes->causes ? CAUSE_COUNT : STATE_COUNT;
    for (int part = 0; part < part_count; part++) {
        const char *key = lanes->causes ? CAUSES[part].name : state_name(part);
        table_column(table, (struct column){key, NULL, UNIT_NANOSECONDS, 0});
    }
    for (size_t lane = 0; lane < count; lane++) {
        for (size_t step = 0; step < lanes->steps.count; step++) {
            const struct cell_sums *cell = &lanes->by_name[names[lane]][step];
            table_row(table, 0);
            table_number(table, cell->load);
            for (int part = 0; part < part_count; part++) {
                table_number(table, cell->part_ns[part]);
            }
        }
    }
}

void chart_lanes(const struct view *view, size_t limit, const char *search, bool shows_causes,
                 struct result *result)
{
    struct lanes lanes = {.views = {*view, view_with_metric(view, METRIC_WALL)},
                          .steps = steps_of(view, MAX_STEPS, MIN_STEP_NS)};
    if (shows_causes) {
        lanes.causes = view->causes ? view->causes : causes_of(view->model, &result->arena);
    }
    if (lanes.steps.count > 0 && rank_threads(&lanes)) {
        size_t count = 0;
        const uint32_t *names = choose_lanes(&lanes, limit, search, &count, result);
        fill_cells(&lanes, &lanes.views[0], true);
        fill_cells(&lanes, &lanes.views[1], false);
        if (!lanes.threads.arena.failed) {
            add_cells(&lanes, names, count, result);
        }
    }
    result->arena.failed |= lanes.threads.arena.failed;
    tree_release(&lanes.threads);
}
