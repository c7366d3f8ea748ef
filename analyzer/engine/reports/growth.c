#include "analyzer/engine/reports/growth.h"

#include "analyzer/engine/reports/describe.h"

#include <math.h>
#include <stdlib.h>

/* More snapshots than this add little to a slope, so they are taken at even steps. */
enum {
    MAX_POINTS = 64
};

/* A name counts as still growing if this share of its growth came in the second half of the
 * time. */
#define LATE_SHARE 0.2

struct trend {
    struct growth growth;
    double middle_bytes;
};

struct trends {
    struct interner names;
    ARRAY(struct trend) by_name;
};

static size_t choose_times(const struct view *view, int64_t *times, size_t *snapshot_count)
{
    const struct live_snapshot *snapshots = view->model->snapshots.items;
    enum event_kind kind = metric_kind(view->metric);
    size_t count = 0;
    for (size_t i = 0; i < view->model->snapshots.count; i++) {
        count += snapshots[i].kind == kind && view_contains(view, snapshots[i].time_ns);
    }
    *snapshot_count = count;
    size_t points = count < MAX_POINTS ? count : MAX_POINTS;
    for (size_t i = 0, seen = 0, point = 0; point < points && points > 1; i++) {
        if (snapshots[i].kind == kind && view_contains(view, snapshots[i].time_ns) &&
            seen++ == point * (count - 1) / (points - 1)) {
            times[point++] = snapshots[i].time_ns;
        }
    }
    return points > 1 && times[points - 1] > times[0] ? points : 0;
}

/* Sets the weights for which the sum of weight * bytes is the least-squares slope, per second. */
static void weigh_times(const int64_t *times, size_t points, double *weights)
{
    double mean = 0;
    double spread = 0;
    for (size_t i = 0; i < points; i++) {
        weights[i] = (double)(times[i] - times[0]) / (double)NS_PER_SECOND;
        mean += weights[i] / (double)points;
    }
    for (size_t i = 0; i < points; i++) {
        spread += (weights[i] - mean) * (weights[i] - mean);
    }
    for (size_t i = 0; i < points; i++) {
        weights[i] = (weights[i] - mean) / spread;
    }
}

static void add_points(struct trends *trends, struct namer *namer, const int64_t *times,
                       size_t points)
{
    double weights[MAX_POINTS];
    weigh_times(times, points, weights);
    for (size_t point = 0; point < points; point++) {
        struct span until = {namer->view->window.start_ns, times[point]};
        struct view then = view_with_window(namer->view, until);
        struct sample sample;
        for (struct cursor cursor = view_cursor(&then); cursor_next(&cursor, &sample);) {
            uint32_t name = namer_sample(namer, &sample);
            if (name == trends->by_name.count &&
                !ARRAY_APPEND(&trends->by_name, (struct trend){0})) {
                namer->arena->failed = true;
                return;
            }
            struct trend *trend = &trends->by_name.items[name];
            struct tally tally = tally_of(&cursor, &sample);
            trend->growth.bytes_per_second += weights[point] * sample.value;
            trend->middle_bytes += point == points / 2 ? sample.value : 0;
            if (point == 0 || point + 1 == points) {
                tally_add(point ? &trend->growth.last : &trend->growth.first, &tally);
            }
        }
    }
}

static int compare_growths(const void *left, const void *right)
{
    return COMPARE(((const struct growth *)right)->bytes_per_second,
                   ((const struct growth *)left)->bytes_per_second);
}

static double p_value_of(const struct growth *growth)
{
    return tally_compare(&growth->first, &growth->last, (struct exposure){1, 1, true}).p_value;
}

static struct growth *rank(const struct trends *trends, size_t *count, struct arena *arena)
{
    size_t names = trends->by_name.count;
    struct growth *growths = ARENA_NEW(arena, struct growth, names);
    double *p_values = ARENA_NEW(arena, double, names);
    if (arena->failed) {
        return NULL;
    }
    for (size_t name = 0; name < names; name++) {
        p_values[name] = p_value_of(&trends->by_name.items[name].growth);
    }
    double threshold = significance_threshold(p_values, names);
    for (size_t name = 0; name < names; name++) {
        struct growth growth = trends->by_name.items[name].growth;
        double rise = growth.last.value - growth.first.value;
        double early_rise = trends->by_name.items[name].middle_bytes - growth.first.value;
        if (growth.bytes_per_second > 0 && rise > 0) {
            growth.name =
                arena_format(arena, "%s", (const char *)trends->names.keys.items[name].bytes);
            growth.is_significant = p_value_of(&growth) <= threshold;
            growth.is_growing_still = rise - early_rise >= LATE_SHARE * rise;
            growths[(*count)++] = growth;
        }
    }
    array_sort(growths, *count, sizeof *growths, compare_growths);
    return growths;
}

const struct growth *growth_measure(const struct view *view, const struct dimension *dimension,
                                    size_t *count, size_t *snapshot_count, struct arena *arena)
{
    int64_t times[MAX_POINTS];
    size_t points = choose_times(view, times, snapshot_count);
    struct trends trends = {0};
    struct namer namer;
    if (namer_start(&namer, view, dimension, &trends.names, arena)) {
        add_points(&trends, &namer, times, points);
    }
    *count = 0;
    const struct growth *growths = rank(&trends, count, arena);
    interner_release(&trends.names);
    free(trends.by_name.items);
    return growths;
}

void growth_table(const struct view *view, const struct row_options *options, struct result *result)
{
    const struct column columns[] = {
        {"growth_per_s", "GROWTH", UNIT_BYTES, COLUMN_PER_SECOND | COLUMN_SIGNED},
        {"significant", NULL, UNIT_BOOLEAN, 0},
        {NULL, "", UNIT_TEXT, 0},
        {"first", "AT FIRST", UNIT_BYTES, 0},
        {"self", "AT LAST", UNIT_BYTES, 0},
        {"total", NULL, UNIT_BYTES, 0},
        {"samples", NULL, UNIT_COUNT, 0},
        {"age_ns", "AGE", UNIT_NANOSECONDS, 0},
        {"name", options->levels[0]->title, UNIT_NAME, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, options->key, options->title);
    table_columns(table, columns, COUNT_OF(columns));
    size_t count;
    size_t snapshots;
    const struct growth *growths =
        growth_measure(view, options->levels[0], &count, &snapshots, &result->arena);
    for (size_t i = 0; i < count && (!options->limit || i < options->limit); i++) {
        const struct growth *growth = &growths[i];
        table_row(table, 0);
        table_number(table, growth->bytes_per_second);
        table_number(table, growth->is_significant);
        table_text(table, growth->is_significant ? "*" : NULL);
        table_number(table, growth->first.value);
        table_number(table, growth->last.value);
        table_number(table, growth->last.value);
        table_number(table, growth->last.samples);
        table_number(table, round(growth->last.age_sum / growth->last.value));
        table_text(table, growth->name);
    }
    if (snapshots < 2) {
        result_note(result, "Growth needs two snapshots of %s, and the window has %zu.",
                    view->metric == METRIC_NATIVE ? "native memory" : "the live heap", snapshots);
    } else if (count == 0 && tally_view(view).samples > 0) {
        result_note(result, "Nothing grew over the window's %zu snapshots.", snapshots);
    }
}
