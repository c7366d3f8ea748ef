#include "analyzer/engine/reports/questions/charts.h"

#include "analyzer/engine/select/cursor.h"
#include "analyzer/engine/stats/steps.h"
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
    const struct events *events = view->model->events;
    struct span span = steps_span(steps, index);
    double recorded_ns = (double)model_recorded_ns(view->model, span);
    bool is_sliver = index > 0 && span.end_ns - span.start_ns < steps->length_ns / 2;
    if (is_sliver) {
        return;
    }
    table_row(table, 0);
    table_number(table, view_offset(view, span.start_ns));
    if (recorded_ns == 0) {
        return;
    }
    bool has_cpu = events[EVENT_CPU].length > 0 && events[EVENT_CPU].unit == UNIT_NANOSECONDS;
    table_number(table, has_cpu ? step->cpu_ns / recorded_ns : NAN);
    double per_second = events[EVENT_ALLOC].length ? (double)NS_PER_SECOND / recorded_ns : NAN;
    double whole = 0;
    for (int tlab = 0; tlab < TLAB_COUNT; tlab++) {
        whole += step->allocated[tlab];
    }
    table_number(table, whole * per_second);
    table_number(table, step->allocated[TLAB_INSIDE] * per_second);
    table_number(table, step->allocated[TLAB_OUTSIDE] * per_second);
    table_number(table, step->threads);
}

void chart_timeline(const struct view *view, struct result *result)
{
    const struct column columns[] = {
        {"time_ns", NULL, UNIT_OFFSET, 0},
        {"cores", NULL, UNIT_NUMBER, 0},
        {"allocated", NULL, UNIT_BYTES, COLUMN_PER_SECOND},
        {"inside", NULL, UNIT_BYTES, COLUMN_PER_SECOND},
        {"outside", NULL, UNIT_BYTES, COLUMN_PER_SECOND},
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
    }
    chart_pauses(view, result);
}
