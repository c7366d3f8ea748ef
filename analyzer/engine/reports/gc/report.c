#include "analyzer/engine/reports/gc/report.h"

#include "analyzer/engine/reports/describe.h"
#include "profile/format.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

struct figure {
    size_t offset;
    struct column column;
};

#define FIGURE(field, key, title, unit, style)                                                     \
    {                                                                                              \
        offsetof(struct gc_figures, field),                                                        \
        {                                                                                          \
            key, title, unit, style                                                                \
        }                                                                                          \
    }
#define TIME(field, key, title) FIGURE(field, key, title, UNIT_NANOSECONDS, 0)
#define SIZE(field, key, title) FIGURE(field, key, title, UNIT_BYTES, 0)
#define RATE(field, key, title) FIGURE(field, key, title, UNIT_BYTES, COLUMN_PER_SECOND)

static const struct figure OVERALL_FIGURES[] = {
    FIGURE(stopped_percent, "stopped_percent", "Share of time stopped", UNIT_PERCENT, 0),
    TIME(stopped_time, "stopped_ns", "Stopped, for any reason"),
    FIGURE(throughput_percent, "throughput_percent", "Throughput, by GC pauses alone", UNIT_PERCENT,
           0),
    RATE(allocated_per_second, "allocated_bytes_per_s", "Allocated"),
    RATE(promoted_per_second, "promoted_bytes_per_s", "Promoted"),
    RATE(freed_per_second, "freed_bytes_per_s", "Freed"),
    TIME(concurrent_time, "concurrent_ns", "In concurrent phases"),
    FIGURE(safepoints.count, "safepoint_count", "Safepoints", UNIT_COUNT, 0),
    TIME(safepoints.time, "safepoint_ns", "In safepoints"),
    TIME(safepoints.max_time_to_reach, "max_time_to_reach_ns", "Longest time to reach one"),
};

static const struct figure PAUSE_FIGURES[] = {
    FIGURE(pauses.count, "count", "Count", UNIT_COUNT, 0),
    TIME(pauses.total, "total_ns", "Total"),
    TIME(pauses.min, "min_ns", "Shortest"),
    TIME(pauses.mean, "mean_ns", "Mean"),
    TIME(pauses.deviation, "deviation_ns", "Standard deviation"),
    TIME(pauses.p50, "p50_ns", "p50"),
    TIME(pauses.p90, "p90_ns", "p90"),
    TIME(pauses.p95, "p95_ns", "p95"),
    TIME(pauses.p99, "p99_ns", "p99"),
    TIME(pauses.max, "max_ns", "Longest"),
    FIGURE(full_count, "full_count", "Full GCs", UNIT_COUNT, 0),
    TIME(full_time, "full_total_ns", "In Full GCs"),
    TIME(pauses.min_interval, "min_interval_ns", "Shortest interval"),
    TIME(pauses.mean_interval, "mean_interval_ns", "Mean interval"),
    TIME(pauses.max_interval, "max_interval_ns", "Longest interval"),
    TIME(pauses.max_time_to_safepoint, "max_time_to_safepoint_ns", "Longest time to safepoint"),
};

static const struct figure HEAP_FIGURES[] = {
    SIZE(heap.max_committed, "footprint_bytes", "Footprint"),
    SIZE(heap.max_before, "max_used_bytes", "Peak use"),
    SIZE(heap.max_young_committed, "young_footprint_bytes", "Young footprint"),
    SIZE(heap.max_young, "max_young_bytes", "Young peak use"),
    SIZE(heap.max_old_committed, "old_footprint_bytes", "Old footprint"),
    SIZE(heap.max_old, "max_old_bytes", "Old peak use"),
    SIZE(heap.freed, "freed_bytes", "Freed in all"),
    SIZE(heap.promoted, "promoted_bytes", "Promoted in all"),
    SIZE(heap.mean_promoted, "mean_promoted_bytes", "Promoted per GC"),
    SIZE(cycle.max_after, "max_after_cycle_bytes", "Most after a cycle"),
    FIGURE(mean_initiating_percent, "mean_initiating_percent", "Marking starts at", UNIT_PERCENT,
           0),
    FIGURE(max_initiating_percent, "max_initiating_percent", "... at the latest", UNIT_PERCENT, 0),
    SIZE(other.freed, "gc_freed_bytes", "GC: freed"),
    SIZE(other.mean_freed, "gc_mean_freed_bytes", "GC: mean freed"),
    RATE(other.freed_per_paused_second, "gc_freed_bytes_per_paused_s", "GC: speed"),
    SIZE(other.mean_after, "gc_mean_after_bytes", "GC: mean after"),
    SIZE(other.mean_increase, "gc_mean_increase_bytes", "GC: mean increase"),
    RATE(other.after_slope, "gc_slope_bytes_per_s", "GC: slope after"),
    SIZE(full.freed, "full_freed_bytes", "Full: freed"),
    SIZE(full.mean_freed, "full_mean_freed_bytes", "Full: mean freed"),
    RATE(full.freed_per_paused_second, "full_freed_bytes_per_paused_s", "Full: speed"),
    SIZE(full.mean_after, "full_mean_after_bytes", "Full: mean after"),
    SIZE(full.max_after, "full_max_after_bytes", "Full: most after"),
    SIZE(full.mean_increase, "full_mean_increase_bytes", "Full: mean increase"),
    RATE(full.after_slope, "full_slope_bytes_per_s", "Full: slope after"),
};

static const struct section {
    const char *key;
    const char *title;
    const struct figure *figures;
    size_t count;
} SECTIONS[] = {
    {NULL, NULL, OVERALL_FIGURES, COUNT_OF(OVERALL_FIGURES)},
    {"pauses", "Pauses", PAUSE_FIGURES, COUNT_OF(PAUSE_FIGURES)},
    {"heap", "Heap", HEAP_FIGURES, COUNT_OF(HEAP_FIGURES)},
};

static double value_of(const struct gc_figures *figures, const struct figure *figure)
{
    double value;
    memcpy(&value, (const char *)figures + figure->offset, sizeof value);
    return isfinite(value) ? value : NAN;
}

static void add_notes(const struct view *view, const struct gc_figures *figures,
                      struct result *result)
{
    const struct model *model = view->model;
    /* A log that lacks pauses has a warning that says why. */
    if (!gc_is_recorded(model) && !model->may_lack_pauses) {
        result_note(result,
                    "The input has no GC pauses: they were not recorded, or none happened.");
    } else if (gc_is_recorded(model) && figures->pauses.count == 0) {
        result_note(result, "The collector did not pause in this time.");
    }
    if (figures->safepoints.unlisted_count > 0) {
        result_note(result,
                    "In the totals, but not recorded one by one: %s safepoint%s, %s in all.",
                    quantity_format(figures->safepoints.unlisted_count, UNIT_COUNT).text,
                    plural_s(figures->safepoints.unlisted_count),
                    quantity_format(figures->safepoints.unlisted_time, UNIT_NANOSECONDS).text);
    }
    describe_input_on(view, TOPIC_GC, result);
}

static void add_unparsed_lines(const struct model *model, struct result *result)
{
    const struct column columns[] = {
        {"file", "FILE", UNIT_NAME, 0},
        {"line", "LINE", UNIT_ID, 0},
        {"text", "TEXT", UNIT_TEXT, 0},
    };
    struct table *table =
        result_table(result, TABLE_ROWS, "unparsed", "GC lines that were not understood");
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < model->unparsed_lines.count; i++) {
        const struct unparsed_line *line = &model->unparsed_lines.items[i];
        table_row(table, 0);
        table_text(table, model_text(model, line->path));
        table_number(table, (double)line->number);
        table_text(table, model_text(model, line->text));
    }
}

void gc_report(const struct view *view, struct result *result)
{
    const struct model *model = view->model;
    struct arena scratch = {0};
    struct gc_figures figures = gc_measure(view, &scratch);
    result->arena.failed |= scratch.failed;
    arena_release(&scratch);
    const char *collector = model_fact(model, FACT_GC_COLLECTOR);
    const char *window = window_text(view, &result->arena);
    result_say(result, "Garbage collection%s%s%s%s", collector ? " by " : "",
               collector ? collector : "", *window ? " in " : "", window);
    if (isnan(figures.stopped_time) && gc_is_recorded(model)) {
        result_say(result,
                   "The input has no safepoints, so stops for other reasons are not counted.");
    }
    for (const struct section *section = SECTIONS; section < SECTIONS + COUNT_OF(SECTIONS);
         section++) {
        struct table *record = result_table(result, TABLE_RECORD, section->key, section->title);
        bool is_unknown = section->figures == PAUSE_FIGURES && !gc_is_recorded(model);
        for (size_t i = 0; i < section->count; i++) {
            struct column column = section->figures[i].column;
            column.title = is_unknown ? NULL : column.title;
            record_number(record, column, value_of(&figures, &section->figures[i]));
        }
        if (!section->key) {
            record_text(record, (struct column){.key = "collector"}, collector);
            describe_window(view, record);
        }
        if (!section->key && model->has_gc_log) {
            record_number(record,
                          (struct column){"unparsed_lines", "Lines not understood", UNIT_COUNT, 0},
                          (double)model->unparsed_line_count);
        }
    }
    gc_breakdowns(view, result);
    safepoint_tables(view, result);
    gc_timeline(view, result);
    if (model->has_gc_log) {
        add_unparsed_lines(model, result);
    }
    add_notes(view, &figures, result);
}

static void add_comparison(struct table *table, const struct section *section,
                           const struct figure *figure, const struct gc_figures *sides,
                           struct arena *arena)
{
    const struct column *column = &figure->column;
    const double values[] = {value_of(&sides[0], figure), value_of(&sides[1], figure)};
    if (isnan(values[0]) && isnan(values[1])) {
        return;
    }
    table_row(table, 0);
    table_text(table, section->key ? arena_format(arena, "%s.%s", section->key, column->key)
                                   : column->key);
    table_text(table, section->title ? arena_format(arena, "%s: %s", section->title, column->title)
                                     : column->title);
    for (size_t side = 0; side < COUNT_OF(values); side++) {
        bool is_rate = (column->style & COLUMN_PER_SECOND) && fabs(values[side]) > 0;
        table_number(table, values[side]);
        table_text(table,
                   arena_format(arena, "%10s%s", quantity_format(values[side], column->unit).text,
                                is_rate ? "/s" : ""));
    }
    table_number(table, percent_of(values[1] - values[0], fabs(values[0])));
}

void gc_compare(const struct view *before, const struct view *after, struct result *result)
{
    struct arena *arena = &result->arena;
    const struct gc_figures sides[] = {gc_measure(before, arena), gc_measure(after, arena)};
    result_say(result, "Before: %s of %s",
               quantity_format(sides[0].duration, UNIT_NANOSECONDS).text,
               view_argument(before, arena));
    result_say(result, "After:  %s of %s",
               quantity_format(sides[1].duration, UNIT_NANOSECONDS).text,
               view_argument(after, arena));
    const struct column columns[] = {
        {.key = "name"},
        {.title = ""},
        {"before", NULL, UNIT_NUMBER, 0},
        {.title = "    BEFORE"},
        {"after", NULL, UNIT_NUMBER, 0},
        {.title = "     AFTER"},
        {"change_percent", "CHANGE", UNIT_PERCENT, COLUMN_SIGNED},
    };
    struct table *table = result_table(result, TABLE_ROWS, "rows", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (const struct section *section = SECTIONS; section < SECTIONS + COUNT_OF(SECTIONS);
         section++) {
        for (size_t i = 0; i < section->count; i++) {
            add_comparison(table, section, &section->figures[i], sides, arena);
        }
    }
    add_notes(before, &sides[0], result);
    add_notes(after, &sides[1], result);
}
