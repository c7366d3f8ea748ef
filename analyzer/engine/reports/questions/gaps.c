#include "analyzer/engine/reports/questions/gaps.h"

#include <math.h>

static bool is_long(const struct steps *steps, int64_t length_ns)
{
    return 2 * length_ns >= steps->length_ns;
}

void gaps_table(const struct view *view, const struct steps *steps, struct result *result)
{
    const struct column columns[] = {{"start_ns", NULL, UNIT_OFFSET, 0},
                                     {"end_ns", NULL, UNIT_OFFSET, 0}};
    struct table *table = result_table(result, TABLE_ROWS, "gaps", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    const struct span *spans = view->model->spans.items;
    for (size_t i = 1; i < view->model->spans.count; i++) {
        struct span gap = {spans[i - 1].end_ns, spans[i].start_ns};
        if (is_long(steps, span_overlap(gap, view->window))) {
            table_row(table, 0);
            table_number(table, view_offset(view, gap.start_ns));
            table_number(table, view_offset(view, gap.end_ns));
        }
    }
}

void gaps_break_lines(const struct view *view, const struct steps *steps, int64_t time_ns,
                      struct table *table)
{
    if (!table || table->depths.count == 0 || result_failed(table->result)) {
        return;
    }
    int64_t last_offset_ns = (int64_t)table_cell(table, table->depths.count - 1, 0).number;
    struct span between = {view->model->extent.start_ns + last_offset_ns, time_ns};
    int64_t length_ns = between.end_ns - between.start_ns;
    if (is_long(steps, length_ns - model_covered_ns(view->model, between))) {
        table_row(table, 0);
        table_number(table, view_offset(view, between.start_ns + length_ns / 2));
    }
}

bool gaps_start_step(const struct view *view, const struct steps *steps, size_t index,
                     struct table *table)
{
    struct span span = steps_span(steps, index);
    if (index > 0 && !is_long(steps, span.end_ns - span.start_ns)) {
        return false;
    }
    table_row(table, 0);
    table_number(table, view_offset(view, span.start_ns));
    return model_recorded_ns(view->model, span) > 0;
}

double gaps_rate(const struct model *model, struct span span, enum event_kind kind, double amount)
{
    if (model->events[kind].length == 0 ||
        (amount == 0 && model_had_sampler_off(model, span, kind))) {
        return NAN;
    }
    return amount / (double)model_sampled_ns(model, span, kind);
}
