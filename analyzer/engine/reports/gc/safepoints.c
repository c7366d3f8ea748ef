#include "analyzer/engine/reports/gc/safepoints.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/select/sites.h"
#include "profile/format.h"

#include <math.h>
#include <stdlib.h>

#define SLOW_TO_REACH_NS 10000000

enum {
    MAX_SLOW_ROWS = 10
};

struct operation_sum {
    const char *name;
    double count;
    double total_ns;
    double max_ns;
    double reach_ns;
    double leave_ns;
};

static struct span span_of(const struct record *safepoint)
{
    return (struct span){safepoint->start_ns, safepoint->start_ns + safepoint->length_ns};
}

static double known_time(const struct record *safepoint, int position)
{
    return safepoint->numbers[position] >= 0 ? (double)safepoint->numbers[position] : NAN;
}

bool safepoint_is_in(const struct view *view, const struct record *safepoint)
{
    return view_contains(view, safepoint->start_ns) ||
           span_overlap(span_of(safepoint), view->window) > 0;
}

const char *safepoint_operation(const struct model *model, const struct record *safepoint)
{
    uint32_t name = context_label(model_context_at(model, safepoint->context), KEY_OPERATION);
    return name ? model_text(model, name) : "unknown";
}

const char *safepoint_late_thread(const struct model *model, const struct record *safepoint)
{
    uint32_t name = model_label(model, model_context_at(model, safepoint->context), KEY_THREAD);
    return name ? model_text(model, name) : NULL;
}

const char *safepoint_late_site(const struct model *model, const struct record *safepoint,
                                struct arena *arena)
{
    struct stack stack = model_stack_at(model, safepoint->stack);
    const uint8_t *ownerships = safepoint->stack ? site_ownerships(model, arena) : NULL;
    if (!ownerships || stack.depth == 0) {
        return NULL;
    }
    uint32_t site = site_frame(model, stack);
    uint32_t own = site_own_frame(stack, ownerships);
    const char *name = site_frame_name(model, site, arena);
    return own == site
               ? name
               : arena_format(arena, "%s under %s", name, site_frame_name(model, own, arena));
}

struct safepoint_figures safepoints_measure(const struct view *view)
{
    const struct model *model = view->model;
    size_t count = model->records[RECORD_SAFEPOINT].count;
    struct safepoint_figures figures = {
        .unlisted_count = round(gauge_sum(view, GAUGE_UNLISTED_SAFEPOINTS)),
        .unlisted_time = round(gauge_sum(view, GAUGE_UNLISTED_SAFEPOINT_TIME)),
        .max_time_to_reach = NAN,
    };
    /* A log lists those too that the agent only counted. */
    if (count > 0 && (model->has_gc_log || isnan(figures.unlisted_count))) {
        figures.unlisted_count = figures.unlisted_time = 0;
    }
    figures.count = figures.unlisted_count;
    figures.time = figures.unlisted_time;
    struct span bounds = view_bounds(view);
    for (size_t i = 0; i < count; i++) {
        const struct record *safepoint = &model->records[RECORD_SAFEPOINT].items[i];
        figures.count += view_contains(view, safepoint->start_ns);
        figures.time += (double)span_overlap(span_of(safepoint), bounds);
        if (safepoint_is_in(view, safepoint)) {
            figures.max_time_to_reach =
                fmax(figures.max_time_to_reach, known_time(safepoint, SAFEPOINT_TIME_TO_REACH));
        }
    }
    return figures;
}

static int compare_operations(const void *left, const void *right)
{
    return COMPARE(((const struct operation_sum *)right)->total_ns,
                   ((const struct operation_sum *)left)->total_ns);
}

/* Returns the sums of the safepoints that start in the window, the largest first. */
static struct operation_sum *sum_operations(const struct view *view, size_t *count,
                                            struct arena *arena)
{
    const struct model *model = view->model;
    size_t safepoint_count = model->records[RECORD_SAFEPOINT].count;
    size_t string_count = model->strings.keys.count;
    uint32_t *row_of_name = ARENA_NEW(arena, uint32_t, string_count); /* from 1 */
    struct operation_sum *sums =
        ARENA_NEW(arena, struct operation_sum,
                  safepoint_count < string_count ? safepoint_count : string_count);
    *count = 0;
    for (size_t i = 0; row_of_name && sums && i < safepoint_count; i++) {
        const struct record *safepoint = &model->records[RECORD_SAFEPOINT].items[i];
        if (!view_contains(view, safepoint->start_ns)) {
            continue;
        }
        uint32_t name = context_label(model_context_at(model, safepoint->context), KEY_OPERATION);
        if (row_of_name[name] == 0) {
            row_of_name[name] = (uint32_t)++ * count;
        }
        struct operation_sum *sum = &sums[row_of_name[name] - 1];
        sum->name = safepoint_operation(model, safepoint);
        sum->count++;
        sum->total_ns += (double)safepoint->length_ns;
        sum->max_ns = fmax(sum->max_ns, (double)safepoint->length_ns);
        sum->reach_ns += known_time(safepoint, SAFEPOINT_TIME_TO_REACH);
        sum->leave_ns += known_time(safepoint, SAFEPOINT_TIME_TO_LEAVE);
    }
    array_sort(sums, *count, sizeof *sums, compare_operations);
    return sums;
}

static void add_operations(const struct view *view, struct result *result)
{
    const struct column columns[] = {
        {"count", "COUNT", UNIT_COUNT, 0},
        {"total_ns", "TOTAL", UNIT_NANOSECONDS, 0},
        {"max_ns", "LONGEST", UNIT_NANOSECONDS, 0},
        {"time_to_reach_ns", "TO REACH", UNIT_NANOSECONDS, 0},
        {"time_to_leave_ns", "TO LEAVE", UNIT_NANOSECONDS, COLUMN_OPTIONAL},
        {"name", "OPERATION", UNIT_TEXT, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, "operations", "Safepoints by operation");
    table_columns(table, columns, COUNT_OF(columns));
    size_t count;
    const struct operation_sum *sums = sum_operations(view, &count, &result->arena);
    for (size_t i = 0; i < count; i++) {
        table_row(table, 0);
        table_number(table, sums[i].count);
        table_number(table, sums[i].total_ns);
        table_number(table, sums[i].max_ns);
        table_number(table, sums[i].reach_ns);
        table_number(table, sums[i].leave_ns);
        table_text(table, sums[i].name);
    }
}

static int compare_times_to_reach(const void *left, const void *right)
{
    return COMPARE(((const struct record *)right)->numbers[SAFEPOINT_TIME_TO_REACH],
                   ((const struct record *)left)->numbers[SAFEPOINT_TIME_TO_REACH]);
}

static void add_slow_safepoints(const struct view *view, struct result *result)
{
    const struct model *model = view->model;
    const struct column columns[] = {
        {"start_ns", "AT", UNIT_OFFSET, 0},
        {"length_ns", "STOPPED", UNIT_NANOSECONDS, 0},
        {"time_to_reach_ns", "TO REACH", UNIT_NANOSECONDS, 0},
        {"operation", "OPERATION", UNIT_TEXT, 0},
        {"late_thread", "LATE THREAD", UNIT_TEXT, 0},
        {"late_site", "at", UNIT_NAME, COLUMN_OWN_LINE},
    };
    struct table *table = result_table(result, TABLE_ROWS, "slow_safepoints",
                                       "Safepoints that were slowest to reach");
    table_columns(table, columns, COUNT_OF(columns));
    ARRAY(struct record) slow = {0};
    for (size_t i = 0; i < model->records[RECORD_SAFEPOINT].count; i++) {
        const struct record *safepoint = &model->records[RECORD_SAFEPOINT].items[i];
        if (safepoint->numbers[SAFEPOINT_TIME_TO_REACH] >= SLOW_TO_REACH_NS &&
            safepoint_is_in(view, safepoint)) {
            result->arena.failed |= !ARRAY_APPEND(&slow, *safepoint);
        }
    }
    array_sort(slow.items, slow.count, sizeof *slow.items, compare_times_to_reach);
    for (size_t i = 0; i < slow.count && i < MAX_SLOW_ROWS; i++) {
        const struct record *safepoint = &slow.items[i];
        table_row(table, 0);
        table_number(table, model->is_untimed ? NAN : view_offset(view, safepoint->start_ns));
        table_number(table, (double)safepoint->length_ns);
        table_number(table, known_time(safepoint, SAFEPOINT_TIME_TO_REACH));
        table_text(table, safepoint_operation(model, safepoint));
        table_text(table, safepoint_late_thread(model, safepoint));
        table_text(table, safepoint_late_site(model, safepoint, &result->arena));
    }
    free(slow.items);
}

void safepoint_tables(const struct view *view, struct result *result)
{
    if (view->model->records[RECORD_SAFEPOINT].count > 0) {
        add_operations(view, result);
        add_slow_safepoints(view, result);
    }
}
