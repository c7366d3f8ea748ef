#include "analyzer/engine/reports/memory/report.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/findings/native_growth.h"
#include "analyzer/engine/stats/steps.h"

#include <math.h>
#include <string.h>

#define MAX_STEPS 24
#define MIN_SHOWN_CATEGORY_BYTES 1e5
#define OLD_COUNT_NS (10 * NS_PER_SECOND)

struct report {
    const struct view *view;
    struct steps steps;
    struct table *timeline;
    struct result *result;
};

/* Sets the last reading of each step, or NAN. A reading at a step's end is of that step. */
static void read_steps(const struct report *report, struct level level, double *bytes)
{
    for (size_t step = 0; step < report->steps.count; step++) {
        bytes[step] = NAN;
    }
    for (size_t i = 0; i < level.count && report->steps.count > 0; i++) {
        int64_t earlier_ns = level.readings[i].time_ns - NS_PER_SECOND / 2;
        bytes[steps_index(&report->steps, earlier_ns)] = (double)level.readings[i].value;
    }
}

static void add_row(const struct report *report, struct table *table, struct level level,
                    double scale)
{
    double bytes[MAX_STEPS];
    read_steps(report, level, bytes);
    const char *graph = "";
    for (size_t step = 0; step < report->steps.count; step++) {
        graph = arena_format(&report->result->arena, "%s%s", graph,
                             isnan(bytes[step]) ? " " : steps_block(bytes[step] / scale));
        if (!isnan(bytes[step])) {
            table_row(report->timeline, 0);
            table_text(report->timeline, table ? table->key : NULL);
            table_text(report->timeline, level.name);
            table_number(report->timeline,
                         view_offset(report->view, steps_span(&report->steps, step).end_ns));
            table_number(report->timeline, bytes[step]);
        }
    }
    table_row(table, 0);
    table_text(table, level.name);
    table_number(table, level_first(level));
    table_number(table, level_last(level));
    table_number(table, level_peak(level));
    table_number(table, round(level_bytes_per_second(level)));
    table_text(table, graph);
}

/* Leaves out the levels without readings. The drawings of one table share a scale. */
static struct table *add_table(const struct report *report, const char *key, const char *title,
                               const struct level *levels, size_t count)
{
    const char *graph_title =
        arena_format(&report->result->arena, "EACH %s",
                     quantity_format((double)report->steps.length_ns, UNIT_OFFSET).text);
    const struct column columns[] = {
        {"name", title, UNIT_TEXT, 0},
        {"first_bytes", "FIRST", UNIT_BYTES, 0},
        {"last_bytes", "LAST", UNIT_BYTES, 0},
        {"peak_bytes", "PEAK", UNIT_BYTES, COLUMN_OPTIONAL},
        {"growth_per_s", "GROWTH", UNIT_BYTES, COLUMN_PER_SECOND | COLUMN_SIGNED},
        {NULL, graph_title, UNIT_DRAWING, 0},
    };
    struct table *table = result_table(report->result, TABLE_ROWS, key, NULL);
    table_columns(table, columns, COUNT_OF(columns));
    double scale = 1;
    for (size_t i = 0; i < count; i++) {
        scale = fmax(scale, level_peak(levels[i]));
    }
    for (size_t i = 0; i < count; i++) {
        if (levels[i].count > 0) {
            add_row(report, table, levels[i], scale);
        }
    }
    return table;
}

/* The fastest growing first, and then the largest. */
static int compare_levels(const void *left_item, const void *right_item)
{
    const struct level *left = left_item;
    const struct level *right = right_item;
    if (left->count == 0 || right->count == 0) {
        return COMPARE(right->count, left->count);
    }
    double left_rate = round(level_bytes_per_second(*left));
    double right_rate = round(level_bytes_per_second(*right));
    int order = COMPARE(isnan(right_rate) ? 0 : right_rate, isnan(left_rate) ? 0 : left_rate);
    order = order ? order : COMPARE(level_last(*right), level_last(*left));
    return order ? order : strcmp(left->name, right->name);
}

static void add_tables(const struct view *view, struct memory_levels levels, struct result *result)
{
    struct report report = {view, steps_of(view, MAX_STEPS, NS_PER_SECOND),
                            result_table(result, TABLE_ROWS, "timeline", NULL), result};
    const struct column columns[] = {{.key = "table"},
                                     {.key = "name"},
                                     {"end_ns", NULL, UNIT_OFFSET, 0},
                                     {"bytes", NULL, UNIT_BYTES, 0}};
    table_columns(report.timeline, columns, COUNT_OF(columns));
    const struct level totals[] = {levels.resident, levels.swap, levels.cgroup_used};
    add_table(&report, "totals", "TOTAL", totals, COUNT_OF(totals));
    array_sort(levels.parts, LEVEL_PART_COUNT, sizeof *levels.parts, compare_levels);
    result->main_table = add_table(&report, "rows", "PART", levels.parts, LEVEL_PART_COUNT);
    for (size_t i = 0; i < levels.category_count; i++) {
        if (level_peak(levels.categories[i]) < MIN_SHOWN_CATEGORY_BYTES) {
            levels.categories[i].count = 0;
        }
    }
    array_sort(levels.categories, levels.category_count, sizeof *levels.categories, compare_levels);
    add_table(&report, "tracked", levels.parts_are_committed ? "NMT" : "NMT'S MALLOC",
              levels.categories, levels.category_count);
}

static void add_headline(const struct view *view, const struct memory_levels *levels,
                         struct result *result)
{
    struct arena *arena = &result->arena;
    double explained = memory_explained_percent(levels);
    if (levels->resident.count > 0) {
        result_say(result, "Resident memory at the end of %s: %s%s%s", window_text(view, arena),
                   quantity_format(level_last(levels->resident), UNIT_BYTES).text,
                   isnan(levels->limit_bytes)
                       ? ""
                       : arena_format(arena, ", under a limit of %s",
                                      quantity_format(levels->limit_bytes, UNIT_BYTES).text),
                   isnan(explained) ? ""
                                    : arena_format(arena, "; the parts explain %.1f%%", explained));
    }
}

static void add_verdict(const struct view *view, const struct memory_levels *levels,
                        struct table *record, struct result *result)
{
    struct leaks leaks = leaks_find(levels);
    const char *command = NULL;
    if (leaks.count > 0) {
        struct finding finding = native_growth_finding(view, levels, &leaks, &result->arena);
        command = finding_command(view, &finding, &result->arena);
        result_say(result, "%s", finding.title);
        result_say(result, "%s", finding.evidence);
        result_say(result, "$ %s", command);
    } else if (leak_can_be_found(levels)) {
        result_say(result, "No part outside the heap keeps growing.");
    } else if (levels->jvm_count > 0) {
        result_note(result, "There are too few readings to tell whether a part keeps growing.");
    }
    record_text(record, (struct column){.key = "growing"},
                leaks.count > 0 ? leaks.items[0].level.name : NULL);
    record_number(record, (struct column){"time_to_limit_ns", NULL, UNIT_NANOSECONDS, 0},
                  leaks.time_left_ns);
    record_text(record, (struct column){.key = "command"}, command);
}

static void add_notes(const struct view *view, const struct memory_levels *levels,
                      struct result *result)
{
    const struct level *parts = levels->parts;
    if (levels->jvm_count == 0) {
        result_note(result,
                    "%s has no readings of the process's memory. The agent takes one each "
                    "second, and so does JFR from JDK 21 on.",
                    view_argument(view, &result->arena));
        return;
    }
    if (levels->jvm_count > 1) {
        result_note(result,
                    "This is the one of %zu JVMs that grew most outside its heap. "
                    "--label pid=PID selects another.",
                    levels->jvm_count);
    }
    if (levels->resident.count == 0) {
        result_note(result,
                    "The input does not give the resident size, as JFR does from JDK 21 on.");
    } else if (levels->parts_are_committed) {
        result_note(result,
                    "JFR's parts are committed memory, which need not be resident, so the "
                    "unexplained part may be larger.%s",
                    levels->category_count > 0
                        ? ""
                        : " With -XX:NativeMemoryTracking=summary it records more of them.");
    } else if (parts[PART_HEAP].count == 0) {
        result_note(result, "The parts were not measured in this time: the agent could not read "
                            "them, or reads them seldom as that is slow.");
    } else if (parts[PART_MALLOC].count == 0) {
        result_note(result, "The process has a malloc that jvmprof does not know, whose memory is "
                            "in 'anonymous mmap'.");
    } else if (parts[PART_MALLOC_FREE].count == 0) {
        result_note(result, "'malloc in use' includes malloc's free memory. That is in so many "
                            "pieces that counting it would hold up the program.");
    }
    if (parts[PART_HEAP].count > 0 && !levels->parts_are_committed &&
        2 * parts[PART_HEAP].count < levels->resident.count) {
        result_note(result,
                    "Measuring the parts was slow, so they have %zu reading%s where the "
                    "resident size has %zu.",
                    parts[PART_HEAP].count, parts[PART_HEAP].count == 1 ? "" : "s",
                    levels->resident.count);
    }
    double age_ns = level_peak(levels->malloc_free_age);
    if (age_ns >= OLD_COUNT_NS) {
        result_note(result,
                    "Counting malloc's free memory was slow, so that count is up to %s old. "
                    "The sum of malloc's two parts is current.",
                    quantity_format(age_ns, UNIT_NANOSECONDS).text);
    }
    if (level_peak(levels->swap) > 0) {
        result_note(result, "What is swapped out is in no part, so a part may grow unseen.");
    }
}

void memory_report(const struct view *view, struct result *result)
{
    struct memory_levels levels = memory_levels_of(view, &result->arena);
    add_headline(view, &levels, result);
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    describe_window(view, record);
    record_number(record, (struct column){"resident_bytes", NULL, UNIT_BYTES, 0},
                  level_last(levels.resident));
    record_number(record, (struct column){"limit_bytes", NULL, UNIT_BYTES, 0}, levels.limit_bytes);
    record_number(record, (struct column){"explained_percent", NULL, UNIT_PERCENT, 0},
                  memory_explained_percent(&levels));
    add_verdict(view, &levels, record, result);
    add_notes(view, &levels, result);
    add_tables(view, levels, result);
    describe_input_on(view, TOPIC_GC | TOPIC_OF(EVENT_NATIVE), result);
}
