#include "analyzer/engine/reports/questions/charts.h"

#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/reports/questions/gaps.h"
#include "profile/format.h"

#include <math.h>

enum {
    MAX_STEPS = 1000
};

#define MIN_BIN_NS 1e4

struct level {
    int64_t time_ns;
    double used;
    double committed;
};

struct step {
    bool has_levels;
    struct level lowest;
    struct level highest;
    const struct gc_pause *longest;
};

static void see_level(const struct steps *steps, struct step *rows, struct level level)
{
    struct step *step = &rows[steps_index(steps, level.time_ns)];
    if (!step->has_levels || level.used < step->lowest.used) {
        step->lowest = level;
    }
    if (!step->has_levels || level.used > step->highest.used) {
        step->highest = level;
    }
    step->has_levels = true;
}

static void see_pause(const struct steps *steps, struct step *rows, const struct gc_pause *pause)
{
    struct step *step = &rows[steps_index(steps, pause->start_ns)];
    if (!step->longest || pause->length_ns > step->longest->length_ns) {
        step->longest = pause;
    }
    const struct heap_change *heap = &pause->heap;
    if (heap->is_known) {
        double committed = heap->committed_bytes ? (double)heap->committed_bytes : NAN;
        see_level(steps, rows, (struct level){pause->start_ns, (double)heap->before_bytes, NAN});
        see_level(steps, rows,
                  (struct level){pause->start_ns + pause->length_ns, (double)heap->after_bytes,
                                 committed});
    }
}

static void see_gauges(const struct view *view, const struct steps *steps, struct step *rows)
{
    gauge_series used = model_gauges(view->model, GAUGE_HEAP_USED);
    gauge_series sizes = model_gauges(view->model, GAUGE_HEAP_COMMITTED);
    size_t next_size = 0;
    double committed = NAN;
    for (size_t i = 0; i < used.count; i++) {
        while (next_size < sizes.count && sizes.items[next_size].time_ns <= used.items[i].time_ns) {
            committed = (double)sizes.items[next_size++].value;
        }
        if (view_contains(view, used.items[i].time_ns)) {
            see_level(
                steps, rows,
                (struct level){used.items[i].time_ns, (double)used.items[i].value, committed});
        }
    }
}

struct heap_chart {
    const struct view *view;
    const struct steps *steps;
    struct table *table;
    double committed; /* the last that was known */
};

static void add_level(struct heap_chart *chart, struct level level)
{
    chart->committed = isnan(level.committed) ? chart->committed : level.committed;
    gaps_break_lines(chart->view, chart->steps, level.time_ns, chart->table);
    table_row(chart->table, 0);
    table_number(chart->table, view_offset(chart->view, level.time_ns));
    table_number(chart->table, level.used);
    table_number(chart->table, chart->committed);
}

static void add_heap(const struct view *view, const struct steps *steps, const struct step *rows,
                     struct result *result)
{
    const struct column columns[] = {{"time_ns", NULL, UNIT_OFFSET, 0},
                                     {"used", NULL, UNIT_BYTES, 0},
                                     {"committed", NULL, UNIT_BYTES, 0}};
    struct heap_chart chart = {view, steps, result_table(result, TABLE_ROWS, "heap", NULL), NAN};
    table_columns(chart.table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &rows[i];
        bool rises = step->lowest.time_ns < step->highest.time_ns;
        if (step->has_levels) {
            add_level(&chart, rises ? step->lowest : step->highest);
        }
        if (step->lowest.used < step->highest.used) {
            add_level(&chart, rises ? step->highest : step->lowest);
        }
    }
}

static void add_longest(const struct view *view, const struct step *rows, size_t count,
                        struct result *result)
{
    const struct column columns[] = {{"time_ns", NULL, UNIT_OFFSET, 0},
                                     {"length_ns", NULL, UNIT_NANOSECONDS, 0},
                                     {"full_ns", NULL, UNIT_NANOSECONDS, 0},
                                     {.key = "kind"}};
    struct table *table = result_table(result, TABLE_ROWS, "pauses", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < count; i++) {
        const struct gc_pause *pause = rows[i].longest;
        if (pause) {
            table_row(table, 0);
            table_number(table, view_offset(view, pause->start_ns));
            table_number(table, (double)pause->length_ns);
            table_number(table, pause->kind == PAUSE_FULL ? (double)pause->length_ns : NAN);
            table_text(table, gc_pause_name(view->model, pause));
        }
    }
}

/* The ends of the bins go 1, 2, 5, 10, 20... */
static double bin_end(size_t bin)
{
    static const double LEADS[] = {1, 2, 5};
    size_t decade = bin / COUNT_OF(LEADS);
    return MIN_BIN_NS * LEADS[bin % COUNT_OF(LEADS)] * pow(10, (double)decade);
}

static void add_histogram(struct pause_list pauses, struct result *result)
{
    const struct column columns[] = {{"from_ns", NULL, UNIT_NANOSECONDS, 0},
                                     {"to_ns", NULL, UNIT_NANOSECONDS, 0},
                                     {"count", NULL, UNIT_COUNT, 0}};
    struct table *table = result_table(result, TABLE_ROWS, "histogram", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    const double *lengths = gc_sorted_lengths(pauses, &result->arena);
    for (size_t bin = 0, next = 0; lengths && next < pauses.count; bin++) {
        size_t first = next;
        while (next < pauses.count && lengths[next] < bin_end(bin)) {
            next++;
        }
        if (next > 0) {
            table_row(table, 0);
            table_number(table, bin ? bin_end(bin - 1) : 0);
            table_number(table, bin_end(bin));
            table_number(table, (double)(next - first));
        }
    }
}

void chart_pauses(const struct view *view, struct result *result)
{
    struct pause_list pauses = gc_pauses(view, &result->arena);
    struct steps steps = steps_of(view, MAX_STEPS, NS_PER_MILLISECOND);
    struct step *rows = ARENA_NEW(&result->arena, struct step, steps.count);
    if (rows && steps.count > 0) {
        for (size_t i = 0; i < pauses.count; i++) {
            see_pause(&steps, rows, &pauses.items[i]);
        }
        see_gauges(view, &steps, rows);
        add_heap(view, &steps, rows, result);
        add_longest(view, rows, steps.count, result);
    }
    add_histogram(pauses, result);
}

static void add_neighbour(const struct view *view, const struct gc_pause *pause, const char *key,
                          struct result *result)
{
    struct table *record = result_table(result, TABLE_RECORD, key, NULL);
    record_number(record, (struct column){"time_ns", NULL, UNIT_OFFSET, 0},
                  view_offset(view, pause->start_ns));
    record_number(record, (struct column){"length_ns", NULL, UNIT_NANOSECONDS, 0},
                  (double)pause->length_ns);
}

void chart_neighbours(const struct view *view, const struct gc_pause *pause, struct result *result)
{
    size_t index = (size_t)(pause - view->model->pauses.items);
    if (index > 0) {
        add_neighbour(view, pause - 1, "previous", result);
    }
    if (index + 1 < view->model->pauses.count) {
        add_neighbour(view, pause + 1, "next", result);
    }
}
