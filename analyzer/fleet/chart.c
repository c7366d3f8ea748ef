#include "analyzer/fleet/chart.h"

#include <math.h>
#include <string.h>

static const char *const BARS[] = {"_", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

enum {
    BAR_BYTES = 3,
    MARK_COUNT = 'z' - 'a' + 1
};

static struct column value_column(const struct history *history, const char *key, const char *title)
{
    const struct history_options *options = history->options;
    if (options->is_share) {
        return (struct column){key, title, UNIT_PERCENT, 0};
    }
    bool is_level = metric_is_level(options->metric);
    return (struct column){key, title, metric_usual_unit(options->metric),
                           is_level ? 0 : COLUMN_PER_SECOND};
}

static const char *unit_name(enum unit unit)
{
    static const char *const NAMES[] = {[UNIT_COUNT] = "count",
                                        [UNIT_NANOSECONDS] = "nanoseconds",
                                        [UNIT_BYTES] = "bytes",
                                        [UNIT_PERCENT] = "percent"};
    return NAMES[unit];
}

static double divide(const struct history *history, double sum, double whole, double replica_ns)
{
    if (replica_ns == 0) {
        return NAN;
    }
    if (history->options->is_share) {
        return whole > 0 ? 100 * sum / whole : 0;
    }
    return sum / replica_ns;
}

static double value_at(const struct history *history, const struct series *series, size_t step)
{
    return divide(history, series->sums[step], history->whole.sums[step],
                  history->replica_time.sums[step]);
}

static double peak_of(const struct history *history, const struct series *series)
{
    double peak = NAN;
    for (size_t step = 0; step < history->step_count; step++) {
        peak = fmax(peak, value_at(history, series, step));
    }
    return peak;
}

static void put_figures(struct table *table, const struct history *history,
                        const struct series *series, const char *name)
{
    table_row(table, 0);
    table_number(table,
                 divide(history, series->sum, history->whole.sum, history->replica_time.sum));
    table_number(table, peak_of(history, series));
    table_text(table, name);
}

static const char *draw_bars(const struct history *history, const struct series *series,
                             struct arena *arena)
{
    char *line = ARENA_NEW(arena, char, BAR_BYTES * history->step_count + 1);
    double peak = peak_of(history, series);
    size_t highest = COUNT_OF(BARS) - 1;
    char *end = line;
    for (size_t step = 0; line && step < history->step_count; step++) {
        double value = value_at(history, series, step);
        size_t height = value > 0 ? (size_t)fmax(1, round(value / peak * (double)highest)) : 0;
        end = stpcpy(end, isnan(value) ? " " : BARS[height]);
    }
    return line;
}

static char mark_of(size_t change)
{
    return (char)('a' + change % MARK_COUNT);
}

/* NULL if the version never changes. */
static const char *draw_marks(const struct history *history, struct version_starts versions,
                              struct arena *arena)
{
    char *line = ARENA_NEW(arena, char, history->step_count + 1);
    size_t changes = 0;
    for (size_t i = 0; line && i < versions.count; i++) {
        if (versions.items[i].is_change) {
            size_t step = history_step_at(history, versions.items[i].time_ns);
            size_t length = strlen(line);
            memset(line + length, ' ', step > length ? step - length : 0);
            line[step] = mark_of(changes++);
        }
    }
    return changes ? line : NULL;
}

static void add_chart(const struct history *history, struct version_starts versions,
                      struct result *result)
{
    struct table *chart = result_table(result, TABLE_ROWS, NULL, NULL);
    table_column(chart, value_column(history, NULL, "MEAN"));
    table_column(chart, value_column(history, NULL, "PEAK"));
    table_column(chart, (struct column){NULL, "METHOD", UNIT_NAME, 0});
    table_column(chart, (struct column){NULL, "", UNIT_NAME, COLUMN_OWN_LINE});
    table_column(chart, (struct column){NULL, "", UNIT_NAME, COLUMN_OWN_LINE});
    if (!history->options->is_share) {
        put_figures(chart, history, &history->whole, "(all methods)");
        table_text(chart, draw_bars(history, &history->whole, &result->arena));
    }
    for (size_t i = 0; i < history->method_count; i++) {
        put_figures(chart, history, &history->methods[i], history->methods[i].name);
        table_text(chart, draw_bars(history, &history->methods[i], &result->arena));
    }
    table_text(chart, draw_marks(history, versions, &result->arena));
    result_say(result,
               "A bar is %s. Each line goes from 0 to its own peak, and is blank where "
               "nothing was recorded.",
               quantity_format((double)history->step_ns, UNIT_NANOSECONDS).text);
}

static void put_time(struct table *table, int64_t time_ns)
{
    table_row(table, 0);
    table_text(table, timestamp_format(time_ns).text);
    table_number(table, (double)time_ns);
}

static void add_points(const struct history *history, struct result *result)
{
    struct table *functions = result_table(result, TABLE_ROWS, "functions", NULL);
    table_column(functions, value_column(history, "mean", NULL));
    table_column(functions, value_column(history, "peak", NULL));
    table_column(functions, (struct column){"name", NULL, UNIT_NAME, 0});
    struct table *points = result_table(result, TABLE_ROWS, "points", NULL);
    table_column(points, (struct column){"time", NULL, UNIT_TEXT, 0});
    table_column(points, (struct column){"epoch_ns", NULL, UNIT_ID, 0});
    table_column(points, (struct column){"name", NULL, UNIT_NAME, 0});
    table_column(points, value_column(history, "value", NULL));
    table_column(points, (struct column){"recorded_ns", NULL, UNIT_NANOSECONDS, 0});
    result->main_table = points;
    for (size_t i = 0; i < history->method_count; i++) {
        const struct series *method = &history->methods[i];
        put_figures(functions, history, method, method->name);
        for (size_t step = 0; step < history->step_count; step++) {
            put_time(points, history->origin_ns + (int64_t)step * history->step_ns);
            table_text(points, method->name);
            table_number(points, value_at(history, method, step));
            table_number(points, history->replica_time.sums[step]);
        }
    }
}

static void add_versions(struct version_starts versions, struct result *result)
{
    static const struct column COLUMNS[] = {
        {"time", "SINCE", UNIT_TEXT, 0},      {"epoch_ns", NULL, UNIT_ID, 0},
        {"service", "SERVICE", UNIT_TEXT, 0}, {"version", "VERSION", UNIT_TEXT, 0},
        {"is_change", NULL, UNIT_BOOLEAN, 0}, {NULL, "MARK", UNIT_TEXT, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, "versions", NULL);
    table_columns(table, COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0, changes = 0; i < versions.count; i++) {
        const struct version_start *start = &versions.items[i];
        put_time(table, start->time_ns);
        table_text(table, start->service);
        table_text(table, start->version);
        table_number(table, start->is_change);
        table_text(table, start->is_change ? (char[]){mark_of(changes++), '\0'} : "");
    }
}

void chart_describe(const struct history *history, struct version_starts versions,
                    struct result *result)
{
    const struct history_options *options = history->options;
    struct metric_description metric = metric_describe(options->metric);
    struct quantity_text start = timestamp_format(history->window.start_ns);
    struct quantity_text end = timestamp_format(history->window.end_ns);
    result_say(result, "%s %s, %s, from %s to %s", metric.title,
               options->is_share ? "as a share" : "per replica",
               options->uses_totals ? "total" : "self", start.text, end.text);
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "metric"}, metric.name);
    record_text(record, (struct column){.key = "unit"},
                unit_name(value_column(history, NULL, NULL).unit));
    record_text(record, (struct column){.key = "first"}, start.text);
    record_text(record, (struct column){.key = "last"}, end.text);
    record_number(record, (struct column){"step_ns", NULL, UNIT_NANOSECONDS, 0},
                  (double)history->step_ns);
    if (history->method_count > 0) {
        add_chart(history, versions, result);
    } else {
        result_note(result, "The selection has no %s samples: %s.", metric.name,
                    EVENT_KINDS[metric.kind].why_none);
    }
    add_points(history, result);
    add_versions(versions, result);
    if (versions.service_count > 1) {
        result_note(result, "This is the mean of %zu services; --service picks one.",
                    versions.service_count);
    }
}
