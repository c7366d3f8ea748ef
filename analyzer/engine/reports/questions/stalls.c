/* The timeline's lanes of what holds threads up. */
#include "analyzer/engine/reports/questions/charts.h"

#include "analyzer/engine/reports/gc/safepoints.h"
#include "analyzer/engine/reports/questions/gaps.h"
#include "analyzer/engine/stats/tree.h"
#include "profile/format.h"

#include <math.h>

enum {
    NAMED_HOLDERS = 4, /* the rest share one more column */
    HOLDER_COLUMNS
};

/* Shares an amount evenly over its span, among sums by step. What lies outside them is dropped. */
static void spread(const struct steps *steps, struct span span, double amount, double *sums)
{
    int64_t length_ns = span.end_ns - span.start_ns;
    for (size_t i = steps_index(steps, span.start_ns); i <= steps_index(steps, span.end_ns); i++) {
        double overlap_ns = (double)span_overlap(span, steps_span(steps, i));
        sums[i] += length_ns > 0 ? amount * overlap_ns / (double)length_ns : amount;
    }
}

/* Gives the column of each name of the tree, and adds those columns. */
static const uint8_t *add_holder_columns(struct tree *holders, struct table *table,
                                         struct arena *arena)
{
    uint8_t *column_of = ARENA_NEW(&holders->arena, uint8_t, holders->names.keys.count);
    const struct node *root = holders->nodes.items;
    for (size_t rank = 0; column_of && rank < root->child_count; rank++) {
        const struct node *node = tree_child_at(holders, root, rank);
        column_of[node->name] = rank < NAMED_HOLDERS ? (uint8_t)rank : NAMED_HOLDERS;
        if (rank <= NAMED_HOLDERS) {
            bool is_rest = rank == NAMED_HOLDERS && root->child_count > HOLDER_COLUMNS;
            const char *title = is_rest
                                    ? arena_format(arena, "[%zu more]", root->child_count - rank)
                                    : arena_format(arena, "%s", tree_name(holders, node));
            table_column(table, (struct column){arena_format(arena, "holder_%zu", rank), title,
                                                UNIT_NUMBER, 0});
        }
    }
    return column_of;
}

static void add_holder_rows(const struct view *view, const struct steps *steps,
                            struct tree *holders, struct result *result)
{
    struct table *table = result_table(result, TABLE_ROWS, "holders", NULL);
    table_column(table, (struct column){"time_ns", NULL, UNIT_OFFSET, 0});
    const uint8_t *column_of = add_holder_columns(holders, table, &result->arena);
    double *sums = ARENA_NEW(&holders->arena, double, steps->count *HOLDER_COLUMNS);
    struct namer namer;
    if (!table || !column_of || !sums ||
        !namer_start(&namer, view, &BY_HOLDER, &holders->names, &holders->arena)) {
        return;
    }
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        struct span wait = lock_event_span(cursor.events, sample.index);
        spread(steps, span_intersection(wait, view->window), sample.value,
               &sums[column_of[namer_sample(&namer, &sample)] * steps->count]);
    }
    for (size_t i = 0; i < steps->count; i++) {
        bool has_values = gaps_start_step(view, steps, i, table);
        for (size_t column = 0; has_values && column + 1 < table->columns.count; column++) {
            table_number(table, gaps_rate(view->model, steps_span(steps, i), EVENT_LOCK,
                                          sums[column * steps->count + i]));
        }
    }
}

static void add_holders(const struct view *view, const struct steps *steps, struct result *result)
{
    static const struct dimension *const LEVELS[] = {&BY_HOLDER};
    struct view locks = view_with_metric(view, METRIC_LOCK);
    if (metric_unit(view->model, METRIC_LOCK) != UNIT_NANOSECONDS) {
        return;
    }
    struct tree holders;
    if (tree_of_groups(&holders, &locks, LEVELS, COUNT_OF(LEVELS)) && holders.nodes.count > 1) {
        add_holder_rows(&locks, steps, &holders, result);
    }
    result->arena.failed |= holders.arena.failed;
    tree_release(&holders);
}

static const double *sums_of_gauge(const struct view *view, const struct steps *steps,
                                   const char *name, struct arena *arena)
{
    gauge_series series = model_gauges(view->model, name);
    double *sums = series.count > 0 ? ARENA_NEW(arena, double, steps->count) : NULL;
    for (size_t i = 0; sums && i < series.count; i++) {
        const struct gauge *gauge = &series.items[i];
        if (gauge->length_ns > 0) {
            spread(steps, (struct span){gauge->time_ns - gauge->length_ns, gauge->time_ns},
                   (double)gauge->value, sums);
        }
    }
    return sums;
}

static void add_throttling(const struct view *view, const struct steps *steps,
                           struct result *result)
{
    const double *periods = sums_of_gauge(view, steps, GAUGE_CGROUP_PERIODS, &result->arena);
    const double *throttled =
        sums_of_gauge(view, steps, GAUGE_CGROUP_THROTTLED_PERIODS, &result->arena);
    if (!periods || !throttled) {
        return;
    }
    const struct column columns[] = {{"time_ns", NULL, UNIT_OFFSET, 0},
                                     {"percent", NULL, UNIT_PERCENT, 0}};
    struct table *table = result_table(result, TABLE_ROWS, "throttling", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < steps->count; i++) {
        if (gaps_start_step(view, steps, i, table) && periods[i] > 0) {
            table_number(table, percent_of(throttled[i], periods[i]));
        }
    }
}

static void add_safepoints(const struct view *view, const struct steps *steps,
                           struct result *result)
{
    const struct model *model = view->model;
    const struct record **longest = ARENA_NEW(&result->arena, const struct record *, steps->count);
    for (size_t i = 0; longest && i < model->records[RECORD_SAFEPOINT].count; i++) {
        const struct record *safepoint = &model->records[RECORD_SAFEPOINT].items[i];
        const struct record **step = &longest[steps_index(steps, safepoint->start_ns)];
        if (view_contains(view, safepoint->start_ns) &&
            (!*step || safepoint->length_ns > (*step)->length_ns)) {
            *step = safepoint;
        }
    }
    const struct column columns[] = {{"time_ns", NULL, UNIT_OFFSET, 0},
                                     {"length_ns", NULL, UNIT_NANOSECONDS, 0},
                                     {"reach_ns", NULL, UNIT_NANOSECONDS, 0},
                                     {.key = "operation"},
                                     {.key = "late_thread"}};
    struct table *table = result_table(result, TABLE_ROWS, "safepoints", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; longest && i < steps->count; i++) {
        if (longest[i]) {
            int64_t reach_ns = longest[i]->numbers[SAFEPOINT_TIME_TO_REACH];
            table_row(table, 0);
            table_number(table, view_offset(view, longest[i]->start_ns));
            table_number(table, (double)longest[i]->length_ns);
            table_number(table, reach_ns >= 0 ? (double)reach_ns : NAN);
            table_text(table, safepoint_operation(model, longest[i]));
            table_text(table, safepoint_late_thread(model, longest[i]));
        }
    }
}

void chart_stalls(const struct view *view, const struct steps *steps, struct result *result)
{
    add_holders(view, steps, result);
    add_throttling(view, steps, result);
    add_safepoints(view, steps, result);
}
