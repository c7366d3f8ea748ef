#include "analyzer/engine/reports/findings/findings.h"

#include "analyzer/engine/reports/findings/finding.h"

static finder *const FINDERS[] = {
    find_gc_overhead, find_long_pause,     find_full_gc,     find_explicit_gc, find_outside_tlab,
    find_live_growth, find_contended_lock, find_lone_thread, find_few_samples, find_slow_requests,
};

static int compare_findings(const void *left, const void *right)
{
    return COMPARE(((const struct finding *)right)->severity,
                   ((const struct finding *)left)->severity);
}

void findings_table(const struct view *view, const struct gc_figures *gc,
                    double outside_tlab_percent, struct result *result)
{
    struct inquiry inquiry = {view, gc, outside_tlab_percent, view_seconds(view), &result->arena};
    struct finding findings[COUNT_OF(FINDERS)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(FINDERS); i++) {
        findings[count] = FINDERS[i](&inquiry);
        count += findings[count].kind != NULL;
    }
    array_sort(findings, count, sizeof *findings, compare_findings);

    const struct column columns[] = {
        {"rank", "", UNIT_ID, 0},
        {.key = "kind"},
        {"title", "", UNIT_TEXT, 0},
        {"evidence", "", UNIT_TEXT, COLUMN_OWN_LINE},
        {"command", "$", UNIT_NAME, COLUMN_OWN_LINE},
    };
    struct table *table = result_table(result, TABLE_ROWS, "findings", "Findings");
    result->main_table = table;
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < count; i++) {
        table_row(table, 0);
        table_number(table, (double)i + 1);
        table_text(table, findings[i].kind);
        table_text(table, findings[i].title);
        table_text(table, findings[i].evidence);
        table_text(table, arena_format(&result->arena, "jvmprof %s %s%s", findings[i].command,
                                       view_argument(view, &result->arena), findings[i].flags));
    }
    if (count == 0) {
        result_say(result, "No findings.");
    }
}
