#include "analyzer/engine/reports/source/rows.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/diff.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* One metric's columns. */
struct measure {
    struct comparison comparison; /* without an earlier view, both sides are the later one */
    const char *key;
    const char *title; /* NULL if people do not see it */
    enum unit unit;
    bool is_known[SIDE_COUNT];
};

static const char *key_of(enum metric metric, struct arena *arena)
{
    enum unit unit = metric_usual_unit(metric);
    const char *ending = unit == UNIT_BYTES ? "_bytes" : "";
    char *key = (char *)arena_format(arena, "%s%s", metric_describe(metric).name,
                                     unit == UNIT_NANOSECONDS ? "_ns" : ending);
    for (char *dash = key; (dash = strchr(dash, '-'));) {
        *dash = '_';
    }
    return key;
}

static const char *title_of(enum metric metric, struct arena *arena)
{
    char *title = (char *)arena_format(arena, "%s", metric_describe(metric).name);
    for (char *letter = title; *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    return title;
}

static struct measure measure_of(const struct listing *listing, size_t column, struct arena *arena)
{
    enum metric metric = listing->costs.metrics[column];
    const struct view *later = listing->views[SIDE_AFTER];
    const struct view *earlier = listing->views[SIDE_BEFORE];
    struct view after = view_with_metric(later, metric);
    struct view before = view_with_metric(earlier ? earlier : later, metric);
    struct measure measure = {comparison_of(&before, &after, NULL), key_of(metric, arena),
                              .unit = metric_unit(later->model, metric)};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct model *model = measure.comparison.views[side].model;
        measure.is_known[side] = kind_was_recorded(model, metric_kind(metric)) &&
                                 metric_unit(model, metric) == measure.unit;
    }
    if (measure.unit != metric_usual_unit(metric)) { /* another tool counted samples */
        measure.key = arena_format(arena, "%s_count", metric_describe(metric).name);
    }
    if (!listing->has_one_metric || metric == later->metric) {
        measure.title = title_of(metric, arena);
    }
    return measure;
}

static double amount_of(const struct measure *measure, const struct line_cost *line, size_t column,
                        enum side side)
{
    return measure->is_known[side] ? round(line->amounts[side][column].value) : NAN;
}

static struct change change_of(const struct measure *measure, const struct line_cost *line,
                               size_t column)
{
    if (!measure->is_known[SIDE_BEFORE] || !measure->is_known[SIDE_AFTER]) {
        return (struct change){NAN, NAN, NAN, NAN, NAN};
    }
    return tally_compare(&line->amounts[SIDE_BEFORE][column], &line->amounts[SIDE_AFTER][column],
                         measure->comparison.exposure);
}

static struct column data_column(const char *key, const char *suffix, struct arena *arena)
{
    return (struct column){arena_format(arena, "%s%s", key, suffix), NULL, UNIT_NUMBER, 0};
}

static const char *total_text(const struct listing *listing, const struct measure *measure,
                              size_t column, struct arena *arena)
{
    const struct line_cost *whole = &listing->costs.whole;
    double amount = amount_of(measure, whole, column, SIDE_AFTER);
    struct change change = change_of(measure, whole, column);
    if (isnan(listing->views[SIDE_BEFORE] ? change.difference : amount)) {
        return listing->views[SIDE_BEFORE] ? "not recorded by one side or both" : "not recorded";
    }
    if (!listing->views[SIDE_BEFORE]) {
        double all = tally_view(&measure->comparison.views[SIDE_AFTER]).value;
        return amount == 0 ? "no samples"
                           : arena_format(arena, "%s, %.1f%% of all, from %s",
                                          quantity_format(amount, measure->unit).text,
                                          percent_of(amount, all),
                                          samples_text(&whole->amounts[SIDE_AFTER][column], arena));
    }
    const struct comparison *comparison = &measure->comparison;
    if (change.before == 0 && change.after == 0) {
        return "no samples";
    }
    return arena_format(arena, "%s to %s, a change of %s%s +- %s",
                        comparison_text(comparison, change.before, arena),
                        comparison_text(comparison, change.after, arena),
                        change.difference > 0 ? "+" : "",
                        comparison_text(comparison, change.difference, arena),
                        comparison_text(comparison, change.margin, arena));
}

void listing_add_total(const struct listing *listing, struct result *result)
{
    struct arena *arena = &result->arena;
    const struct line_cost *whole = &listing->costs.whole;
    struct table *record = result_table(result, TABLE_RECORD, "total", NULL);
    for (size_t column = 0; column < listing->costs.metric_count; column++) {
        struct measure measure = measure_of(listing, column, arena);
        record_number(record, data_column(measure.key, "", arena),
                      amount_of(&measure, whole, column, SIDE_AFTER));
        if (listing->views[SIDE_BEFORE]) {
            struct change change = change_of(&measure, whole, column);
            record_number(record, data_column(measure.key, "_before", arena),
                          amount_of(&measure, whole, column, SIDE_BEFORE));
            record_number(record, data_column(measure.key, "_change", arena), change.difference);
            record_number(record, data_column(measure.key, "_margin", arena), change.margin);
        }
        if (measure.title) {
            const struct model *model = listing->views[SIDE_AFTER]->model;
            const char *title = metric_title(model, listing->costs.metrics[column]);
            record_text(record, (struct column){.title = arena_format(arena, "%s", title)},
                        total_text(listing, &measure, column, arena));
        }
    }
}

static void add_measure_columns(const struct listing *listing, const struct measure *measure,
                                size_t column, struct table *table, struct arena *arena)
{
    const char *title = NULL;
    for (int side = 0; side < SIDE_COUNT; side++) {
        title = listing->costs.whole.amounts[side][column].value > 0 ? measure->title : title;
    }
    bool compares = listing->compares_lines;
    table_column(table, (struct column){measure->key, compares ? NULL : title, measure->unit,
                                        COLUMN_BLANK_ZERO});
    if (listing->costs.metrics[column] == METRIC_CPU) {
        table_column(table, (struct column){arena_format(arena, "self_%s", measure->key),
                                            title && !compares ? "SELF" : NULL, measure->unit,
                                            COLUMN_BLANK_ZERO | COLUMN_OPTIONAL});
    }
    if (compares) {
        unsigned rate = measure->comparison.basis == BASIS_SECOND ? COLUMN_PER_SECOND : 0;
        const struct column columns[] = {
            data_column(measure->key, "_before", arena),
            {arena_format(arena, "%s_change", measure->key), title, measure->unit,
             COLUMN_BLANK_ZERO | COLUMN_SIGNED | rate},
            data_column(measure->key, "_margin", arena),
            {arena_format(arena, "%s_significant", measure->key), NULL, UNIT_BOOLEAN, 0},
            {NULL, title ? "" : NULL, UNIT_DRAWING, 0},
        };
        table_columns(table, columns, COUNT_OF(columns));
    }
}

static double find_threshold(const struct listing *listing, const struct measure *measures,
                             struct arena *arena)
{
    const struct line_costs *costs = &listing->costs;
    double *p_values = ARENA_NEW(arena, double, costs->lines.count * costs->metric_count);
    size_t count = 0;
    for (size_t i = 0; p_values && i < costs->lines.count; i++) {
        for (size_t column = 0; column < costs->metric_count; column++) {
            struct change change = change_of(&measures[column], &costs->lines.items[i], column);
            if (change.before > 0 || change.after > 0) {
                p_values[count++] = change.p_value;
            }
        }
    }
    return significance_threshold(p_values, count);
}

static void add_measure_cells(const struct listing *listing, const struct measure *measure,
                              const struct line_cost *line, size_t column, double threshold,
                              struct table *table)
{
    table_number(table, amount_of(measure, line, column, SIDE_AFTER));
    if (listing->costs.metrics[column] == METRIC_CPU) {
        table_number(table, measure->is_known[SIDE_AFTER] ? round(line->self_cpu_ns) : NAN);
    }
    if (listing->compares_lines) {
        struct change change = change_of(measure, line, column);
        bool is_significant = change.difference != 0 && change.p_value <= threshold;
        table_number(table, amount_of(measure, line, column, SIDE_BEFORE));
        table_number(table, change.difference);
        table_number(table, change.margin);
        table_number(table, isnan(change.difference) ? (double)NAN : is_significant);
        table_text(table, is_significant ? "*" : NULL);
    }
}

static const char *expanded_line(const struct listing *listing, struct place place,
                                 struct arena *arena)
{
    const char *line = listing->text && place.kind == PLACE_LINE
                           ? source_line(listing->text, place.line, arena)
                           : NULL;
    return line ? source_expand_tabs(line, arena) : NULL;
}

/* The indentation that all the lines share. */
static size_t shared_indent(const struct listing *listing, struct arena *arena)
{
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < listing->costs.lines.count; i++) {
        const char *line = expanded_line(listing, listing->costs.lines.items[i].place, arena);
        size_t indent = line ? strspn(line, " ") : 0;
        least = line && line[indent] && indent < least ? indent : least;
    }
    return least;
}

static const char *shown_text(const struct listing *listing, struct place place, size_t indent,
                              struct arena *arena)
{
    switch (place.kind) {
    case PLACE_INLINED:
        return "[inline functions, whose lines are not known]";
    case PLACE_NO_LINE:
        return "[no line number]";
    case PLACE_REWRAPPED:
        return "[statements that were split or joined]";
    case PLACE_GONE:
        return arena_format(arena, "[line %u of the earlier build]", place.line);
    default: {
        const char *line = expanded_line(listing, place, arena);
        return line ? line + strnlen(line, indent) : NULL;
    }
    }
}

void listing_add_rows(const struct listing *listing, struct result *result)
{
    const struct line_costs *costs = &listing->costs;
    struct arena *arena = &result->arena;
    struct table *table = result_table(result, TABLE_ROWS, "rows", NULL);
    struct measure measures[MAX_LISTED_METRICS];
    for (size_t column = 0; column < costs->metric_count; column++) {
        measures[column] = measure_of(listing, column, arena);
        add_measure_columns(listing, &measures[column], column, table, arena);
    }
    if (listing->compares_lines) {
        const struct column columns[] = {{"before_line", NULL, UNIT_ID, 0},
                                         {"code_changed", NULL, UNIT_BOOLEAN, 0},
                                         {NULL, "CODE", UNIT_DRAWING, 0}};
        table_columns(table, columns, COUNT_OF(columns));
    }
    const struct column columns[] = {
        {"line", "LINE", UNIT_ID, 0}, {.key = "text"}, {NULL, "SOURCE", UNIT_TEXT, 0}};
    table_columns(table, columns, COUNT_OF(columns));
    double threshold = listing->compares_lines ? find_threshold(listing, measures, arena) : 0;
    size_t indent = shared_indent(listing, arena);
    for (size_t i = 0; i < costs->lines.count; i++) {
        const struct line_cost *line = &costs->lines.items[i];
        bool is_line = line->place.kind == PLACE_LINE;
        table_row(table, 0);
        for (size_t column = 0; column < costs->metric_count; column++) {
            add_measure_cells(listing, &measures[column], line, column, threshold, table);
        }
        if (listing->compares_lines) {
            table_number(table, line->before_line ? line->before_line : (double)NAN);
            table_number(table, code_change_number(line->change));
            table_text(table, line->change == CODE_EDITED ? "edited" : NULL);
        }
        table_number(table, is_line ? line->place.line : (double)NAN);
        table_text(table, is_line && listing->text
                              ? source_line(listing->text, line->place.line, arena)
                              : NULL);
        table_text(table, shown_text(listing, line->place, indent, arena));
    }
    if (listing->compares_lines) {
        result_say(result, "* is more than sampling noise, allowing for the number of lines.");
    }
}
