/* Each pause in a row of its own. */
#include "analyzer/engine/reports/gc/report.h"

#include "analyzer/engine/reports/describe.h"

#include <math.h>

void gc_list(const struct view *view, struct result *result)
{
    const struct column columns[] = {
        {"start_ns", "AT", UNIT_OFFSET, 0},
        {"length_ns", "LENGTH", UNIT_NANOSECONDS, 0},
        {"time_to_safepoint_ns", "TO SAFEPOINT", UNIT_NANOSECONDS, COLUMN_OPTIONAL},
        {"before_bytes", "BEFORE", UNIT_BYTES, 0},
        {"after_bytes", "AFTER", UNIT_BYTES, 0},
        {"kind", "KIND", UNIT_TEXT, 0},
        {"cause", "CAUSE", UNIT_TEXT, 0},
    };
    const struct model *model = view->model;
    struct table *table = result_table(result, TABLE_ROWS, "rows", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        if (view_contains(view, pause->start_ns)) {
            table_row(table, 0);
            table_number(table, model->is_untimed ? NAN : view_offset(view, pause->start_ns));
            table_number(table, (double)pause->length_ns);
            table_number(
                table, pause->time_to_safepoint_ns < 0 ? NAN : (double)pause->time_to_safepoint_ns);
            table_number(table, pause->heap.is_known ? (double)pause->heap.before_bytes : NAN);
            table_number(table, pause->heap.is_known ? (double)pause->heap.after_bytes : NAN);
            table_text(table, gc_pause_name(model, pause));
            table_text(table, pause->cause ? model_text(model, pause->cause) : NULL);
        }
    }
    if (!gc_longest_pause(view)) {
        result_note(result, "The input has no GC pause in this time.");
    }
    describe_input_on(view, TOPIC_GC, result);
}
