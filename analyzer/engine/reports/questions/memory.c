/* The resident size and its parts, in finer steps than the drawings of `jvmprof memory`. */
#include "analyzer/engine/reports/questions/charts.h"

#include "analyzer/engine/reports/memory/levels.h"
#include "analyzer/engine/reports/questions/gaps.h"

#include <math.h>

enum {
    MAX_STEPS = 400
};

struct series {
    struct level level;
    size_t passed; /* the readings up to the current step's end */
};

/* Returns the time of the last reading that it passed, or `latest_ns` if that is later. */
static int64_t advance(struct series *series, const struct steps *steps, size_t step,
                       int64_t latest_ns)
{
    for (; series->passed < series->level.count; series->passed++) {
        int64_t time_ns = series->level.readings[series->passed].time_ns;
        if (steps_index(steps, time_ns) > step) {
            break;
        }
        latest_ns = time_ns > latest_ns ? time_ns : latest_ns;
    }
    return latest_ns;
}

static void add_rows(const struct view *view, struct series *series, size_t count,
                     struct table *table)
{
    struct steps steps = steps_of(view, MAX_STEPS, NS_PER_MILLISECOND);
    for (size_t step = 0; step < steps.count; step++) {
        int64_t time_ns = INT64_MIN;
        for (size_t i = 0; i < count; i++) {
            time_ns = advance(&series[i], &steps, step, time_ns);
        }
        if (time_ns == INT64_MIN) {
            continue;
        }
        gaps_break_lines(view, &steps, time_ns, table);
        table_row(table, 0);
        table_number(table, view_offset(view, time_ns));
        for (size_t i = 0; i < count; i++) {
            struct level so_far = {.readings = series[i].level.readings, .count = series[i].passed};
            table_number(table, level_last(so_far));
        }
    }
}

void chart_memory(const struct view *view, struct result *result)
{
    struct memory_levels levels = memory_levels_of(view, &result->arena);
    struct series series[LEVEL_PART_COUNT + 1];
    size_t count = 0;
    struct table *table = result_table(result, TABLE_ROWS, "levels", NULL);
    table_column(table, (struct column){"time_ns", NULL, UNIT_OFFSET, 0});
    for (int part = 0; part <= LEVEL_PART_COUNT; part++) {
        struct level level = part < LEVEL_PART_COUNT ? levels.parts[part] : levels.resident;
        if (level_peak(level) > 0) {
            series[count++] = (struct series){level, 0};
            table_column(table, (struct column){level.name, NULL, UNIT_BYTES, 0});
        }
    }
    add_rows(view, series, count, table);
}
