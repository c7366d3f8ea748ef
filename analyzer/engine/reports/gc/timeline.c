/* Pauses and heap use over time. */
#include "analyzer/engine/reports/gc/report.h"

#include "analyzer/engine/stats/steps.h"
#include "profile/format.h"

#include <math.h>

enum {
    MAX_ROWS = 16
};

struct step {
    double count;
    double paused_ns;
    double longest_ns;
    double min_heap;
    double max_heap;
};

static void see_heap(struct step *step, int64_t bytes)
{
    step->min_heap = fmin(step->min_heap, (double)bytes);
    step->max_heap = fmax(step->max_heap, (double)bytes);
}

static void fill_steps(const struct view *view, const struct steps *steps, struct step *rows)
{
    const struct model *model = view->model;
    for (size_t i = 0; i < steps->count; i++) {
        rows[i] = (struct step){0, 0, NAN, NAN, NAN};
    }
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        if (!view_contains(view, pause->start_ns)) {
            continue;
        }
        struct step *step = &rows[steps_index(steps, pause->start_ns)];
        step->count++;
        step->paused_ns += (double)pause->length_ns;
        step->longest_ns = fmax(step->longest_ns, (double)pause->length_ns);
        if (pause->heap.is_known) {
            see_heap(step, pause->heap.before_bytes);
            see_heap(step, pause->heap.after_bytes);
        }
    }
    gauge_series used = model_gauges(model, GAUGE_HEAP_USED);
    for (size_t i = 0; i < used.count; i++) {
        const struct gauge *gauge = &used.items[i];
        if (view_contains(view, gauge->time_ns)) {
            see_heap(&rows[steps_index(steps, gauge->time_ns)], gauge->value);
        }
    }
}

void gc_timeline(const struct view *view, struct result *result)
{
    const struct column columns[] = {
        {"start_ns", "FROM", UNIT_OFFSET, 0},
        {"count", "PAUSES", UNIT_COUNT, 0},
        {"max_ns", "LONGEST", UNIT_NANOSECONDS, 0},
        {"total_ns", "PAUSED", UNIT_NANOSECONDS, 0},
        {NULL, "", UNIT_BAR, 0},
        {"min_heap_bytes", "HEAP LOW", UNIT_BYTES, 0},
        {"max_heap_bytes", "HIGH", UNIT_BYTES, 0},
        {NULL, "", UNIT_BAR, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, "timeline", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    struct steps steps = steps_of(view, MAX_ROWS, NS_PER_MILLISECOND);
    if (steps.count == 0 || !gc_is_recorded(view->model)) {
        return;
    }
    struct step rows[MAX_ROWS];
    fill_steps(view, &steps, rows);
    double max_paused = 1;
    double max_heap = 1;
    for (size_t i = 0; i < steps.count; i++) {
        max_paused = fmax(max_paused, rows[i].paused_ns);
        max_heap = fmax(max_heap, rows[i].max_heap);
    }
    for (size_t i = 0; i < steps.count; i++) {
        table_row(table, 0);
        table_number(table, view_offset(view, steps_span(&steps, i).start_ns));
        table_number(table, rows[i].count);
        table_number(table, rows[i].longest_ns);
        table_number(table, rows[i].paused_ns);
        table_number(table, rows[i].paused_ns / max_paused);
        table_number(table, rows[i].min_heap);
        table_number(table, rows[i].max_heap);
        table_number(table, fmax(0, rows[i].max_heap) / max_heap);
    }
}
