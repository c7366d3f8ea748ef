#include "analyzer/engine/reports/findings/findings.h"

#include "analyzer/engine/reports/findings/finding.h"
#include "analyzer/engine/reports/findings/unseen.h"

#include <string.h>

static finder *const FINDERS[] = {
    find_deadlock,
    find_throttled,
    find_cpu_starved,
    find_long_safepoint,
    find_warming_up,
    find_gc_overhead,
    find_long_pause,
    find_full_gc,
    find_explicit_gc,
    find_outside_tlab,
    find_live_growth,
    find_native_growth,
    find_pinned,
    find_contended_lock,
    find_lone_thread,
    find_few_samples,
    find_slow_requests,
    find_exceptions,
    find_stuck_virtual_threads,
    find_interpreted,
};

/* A finding of unknown cost, such as a leak, ranks as if one thread lost this share of its time. */
#define UNKNOWN_COST_SHARE 0.05

static double count_working_threads(const struct view *view)
{
    struct view wall = view_with_metric(view, METRIC_WALL);
    double working_ns = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(&wall); cursor_next(&cursor, &sample);) {
        enum thread_state state = context_state(sample.context);
        working_ns += state == STATE_RUNNING || state == STATE_BLOCKED ? sample.value : 0;
    }
    double recorded_ns = view_seconds(view) * NS_PER_SECOND;
    return recorded_ns > 0 ? fmax(1, working_ns / recorded_ns) : 1;
}

static double rank_of(const struct inquiry *inquiry, const struct finding *finding)
{
    if (strcmp(finding->kind, FINDING_DEADLOCK) == 0) {
        return INFINITY;
    }
    return isnan(finding->cost_ns) ? UNKNOWN_COST_SHARE * inquiry->seconds * NS_PER_SECOND
                                   : finding->cost_ns;
}

/* Fills `findings`, the costliest first. Those that cost the same keep the order of FINDERS. */
static size_t find_all(const struct inquiry *inquiry, struct finding *findings)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(FINDERS); i++) {
        struct finding finding = FINDERS[i](inquiry);
        if (!finding.kind) {
            continue;
        }
        size_t place = count++;
        while (place > 0 && rank_of(inquiry, &findings[place - 1]) < rank_of(inquiry, &finding)) {
            findings[place] = findings[place - 1];
            place--;
        }
        findings[place] = finding;
    }
    return count;
}

void findings_table(const struct view *view, const struct gc_figures *gc,
                    double outside_tlab_percent, struct result *result)
{
    struct inquiry inquiry = {.view = view,
                              .gc = gc,
                              .outside_tlab_percent = outside_tlab_percent,
                              .seconds = view_seconds(view),
                              .working_threads = count_working_threads(view),
                              .arena = &result->arena};
    struct finding findings[COUNT_OF(FINDERS)];
    size_t count = find_all(&inquiry, findings);

    const struct column columns[] = {
        {"rank", "", UNIT_ID, 0},
        {.key = "kind"},
        {"title", "", UNIT_TEXT, 0},
        {"evidence", "", UNIT_TEXT, COLUMN_OWN_LINE},
        {"command", "$", UNIT_NAME, COLUMN_OWN_LINE},
        {"cost_ns", NULL, UNIT_NANOSECONDS, 0},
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
        table_text(table, finding_command(view, &findings[i], &result->arena));
        table_number(table, round(findings[i].cost_ns));
    }
    if (count == 0) {
        const char *unseen = unseen_subjects(view, gc, &result->arena);
        result_say(result, "No findings.%s%s%s", unseen ? " The input does not show " : "",
                   unseen ? unseen : "", unseen ? "." : "");
    }
}
