#include "analyzer/engine/reports/questions/charts.h"

#include "analyzer/engine/reports/questions/gaps.h"
#include "analyzer/engine/select/cursor.h"
#include "profile/format.h"

#include <math.h>

enum {
    MAX_STEPS = 400
};

/* Shorter steps would show little but the noise of sampling. */
#define MIN_STEP_NS (100 * NS_PER_MILLISECOND)

struct step {
    double cpu_ns;
    double allocated[TLAB_COUNT];
    double threads;
};

static void fill_steps(const struct view *view, const struct steps *steps, struct step *rows)
{
    struct view cpu = view_with_metric(view, METRIC_CPU);
    struct view allocation = view_with_metric(view, METRIC_ALLOC);
    struct sample sample;
    for (struct cursor cursor = view_cursor(&cpu); cursor_next(&cursor, &sample);) {
        rows[steps_index(steps, sample.time_ns)].cpu_ns += sample.value;
    }
    for (struct cursor cursor = view_cursor(&allocation); cursor_next(&cursor, &sample);) {
        rows[steps_index(steps, sample.time_ns)].allocated[context_tlab(sample.context)] +=
            sample.value;
    }
    gauge_series threads = model_gauges(view->model, GAUGE_THREADS);
    size_t next = 0;
    double level = threads.count ? (double)threads.items[0].value : NAN;
    for (size_t i = 0; i < steps->count; i++) {
        while (next < threads.count && threads.items[next].time_ns < steps_span(steps, i).end_ns) {
            level = (double)threads.items[next++].value;
        }
        rows[i].threads = level;
    }
}

static void add_step(const struct view *view, const struct steps *steps, size_t index,
                     const struct step *step, struct table *table)
{
    if (!gaps_start_step(view, steps, index, table)) {
        return;
    }
    const struct model *model = view->model;
    struct span span = steps_span(steps, index);
    bool is_time = model->events[EVENT_CPU].unit == UNIT_NANOSECONDS;
    table_number(table, is_time ? gaps_rate(model, span, EVENT_CPU, step->cpu_ns) : NAN);
    const enum tlab order[] = {TLAB_INSIDE, TLAB_OUTSIDE, TLAB_UNKNOWN};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        table_number(table, gaps_rate(model, span, EVENT_ALLOC, step->allocated[order[i]]) *
                                (double)NS_PER_SECOND);
    }
    table_number(table, step->threads);
}

void chart_timeline(const struct view *view, struct result *result)
{
    const struct column columns[] = {
        {"time_ns", NULL, UNIT_OFFSET, 0},
        {"cores", NULL, UNIT_NUMBER, 0},
        {"inside", NULL, UNIT_BYTES, COLUMN_PER_SECOND},
        {"outside", NULL, UNIT_BYTES, COLUMN_PER_SECOND},
        {"unplaced", NULL, UNIT_BYTES, COLUMN_PER_SECOND},
        {"threads", NULL, UNIT_COUNT, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, "steps", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    struct steps steps = steps_of(view, MAX_STEPS, MIN_STEP_NS);
    struct step *rows = ARENA_NEW(&result->arena, struct step, steps.count);
    if (rows && steps.count > 0) {
        fill_steps(view, &steps, rows);
        for (size_t i = 0; i < steps.count; i++) {
            add_step(view, &steps, i, &rows[i], table);
        }
        gaps_table(view, &steps, result);
        chart_stalls(view, &steps, result);
    }
    chart_pauses(view, result);
}
