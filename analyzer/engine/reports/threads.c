#include "analyzer/engine/reports/threads.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/pools.h"
#include "analyzer/engine/stats/steps.h"
#include "analyzer/engine/stats/tally.h"

#include <math.h>
#include <string.h>

enum {
    MAX_STEPS = 20
};

static const struct column STATE_COLUMNS[STATE_COUNT] = {
    [STATE_UNKNOWN] = {"unknown_ns", "?", UNIT_PERCENT, COLUMN_OPTIONAL},
    [STATE_RUNNING] = {"running_ns", "RUN", UNIT_PERCENT, 0},
    [STATE_BLOCKED] = {"blocked_ns", "BLOCK", UNIT_PERCENT, 0},
    [STATE_WAITING] = {"waiting_ns", "WAIT", UNIT_PERCENT, 0},
    [STATE_PARKED] = {"parked_ns", "PARK", UNIT_PERCENT, 0},
    [STATE_SLEEPING] = {"sleeping_ns", "SLEEP", UNIT_PERCENT, COLUMN_OPTIONAL},
    [STATE_IO] = {"io_ns", "IO", UNIT_PERCENT, 0},
};

/* A thread, or a sum of threads. */
struct worker {
    const char *name;
    double thread_count;
    double load;
    double load_by_step[MAX_STEPS];
    double state_ns[STATE_COUNT];
    double observed_ns; /* in any state, whether it is selected or not */
};

struct workers {
    struct worker *items;
    size_t count;
};

struct report {
    const struct view *view;
    struct steps steps;
    size_t limit;
    double min_percent;
    struct result *result;
    struct table *load_table;
};

static void add_worker(struct worker *sum, const struct worker *part)
{
    sum->thread_count += part->thread_count;
    sum->load += part->load;
    sum->observed_ns += part->observed_ns;
    for (size_t i = 0; i < MAX_STEPS; i++) {
        sum->load_by_step[i] += part->load_by_step[i];
    }
    for (size_t i = 0; i < STATE_COUNT; i++) {
        sum->state_ns[i] += part->state_ns[i];
    }
}

static void measure(const struct report *report, struct worker *by_thread)
{
    struct view wall = view_with_metric(report->view, METRIC_WALL);
    struct sample sample;
    for (struct cursor cursor = view_cursor(&wall); cursor_next(&cursor, &sample);) {
        by_thread[sample.context->thread].state_ns[context_state(sample.context)] += sample.value;
        by_thread[sample.context->thread].thread_count = 1;
    }
    struct view all = view_unfiltered(&wall, &report->result->arena);
    for (struct cursor cursor = view_cursor(&all); cursor_next(&cursor, &sample);) {
        by_thread[sample.context->thread].observed_ns += sample.value;
    }
    for (struct cursor cursor = view_cursor(report->view); cursor_next(&cursor, &sample);) {
        by_thread[sample.context->thread].load += sample.value;
        by_thread[sample.context->thread].thread_count = 1;
    }
    for (size_t i = 0; i < report->steps.count; i++) {
        struct view step = view_with_window(report->view, steps_span(&report->steps, i));
        for (struct cursor cursor = view_cursor(&step); cursor_next(&cursor, &sample);) {
            by_thread[sample.context->thread].load_by_step[i] += sample.value;
        }
    }
}

static struct workers list_threads(const struct report *report, struct arena *arena)
{
    const struct model *model = report->view->model;
    struct workers threads = {ARENA_NEW(arena, struct worker, model->threads.count), 0};
    if (!threads.items) {
        return threads;
    }
    measure(report, threads.items);
    for (size_t id = 0; id < model->threads.count; id++) {
        uint32_t name = model->threads.items[id].name;
        threads.items[id].name = name ? model_text(model, name) : "[unknown]";
        if (threads.items[id].thread_count > 0) {
            threads.items[threads.count++] = threads.items[id];
        }
    }
    return threads;
}

/* Only the pools that have several threads. */
static struct workers list_pools(struct workers threads, struct arena *arena)
{
    struct worker *by_name = ARENA_NEW(arena, struct worker, threads.count);
    struct interner names = {0};
    for (size_t i = 0; !arena->failed && i < threads.count; i++) {
        const char *name = name_pool(arena, threads.items[i].name);
        uint32_t id = interner_add(&names, name, strlen(name));
        arena->failed |= id == NO_ID;
        if (id != NO_ID) {
            by_name[id].name = name;
            add_worker(&by_name[id], &threads.items[i]);
        }
    }
    struct workers pools = {by_name, 0};
    for (size_t id = 0; id < names.keys.count; id++) {
        if (by_name[id].thread_count > 1) {
            by_name[pools.count++] = by_name[id];
        }
    }
    interner_release(&names);
    return pools;
}

static double seconds_of_step(const struct report *report, size_t index)
{
    struct span span = steps_span(&report->steps, index);
    bool is_level = metric_is_level(report->view->metric);
    return is_level ? 1 : (double)(span.end_ns - span.start_ns) / (double)NS_PER_SECOND;
}

/* The last step may be too short to say anything, so it does not set the scale. */
static double highest_rate(const struct report *report, struct workers workers)
{
    double highest = 0;
    for (size_t i = 0; i < workers.count; i++) {
        for (size_t step = 0; step + (step > 0) < report->steps.count; step++) {
            highest =
                fmax(highest, workers.items[i].load_by_step[step] / seconds_of_step(report, step));
        }
    }
    return highest;
}

static const char *draw_load(const struct report *report, const struct worker *worker, double scale)
{
    const char *graph = "";
    for (size_t step = 0; step < report->steps.count && scale > 0; step++) {
        double share = worker->load_by_step[step] / seconds_of_step(report, step) / scale;
        graph = arena_format(&report->result->arena, "%s%s", graph, steps_block(share));
    }
    return *graph ? graph : NULL;
}

static void add_row(const struct report *report, struct table *table, const struct worker *worker,
                    double scale)
{
    double window_ns =
        (double)model_covered_ns(report->view->model, report->view->window) * worker->thread_count;
    window_ns =
        fmax(window_ns, worker->observed_ns); /* the row of virtual threads stands for many */
    double unselected_ns = worker->observed_ns;
    table_row(table, 0);
    table_text(table, worker->name);
    table_number(table, worker->thread_count);
    table_number(table, worker->load);
    table_text(table, draw_load(report, worker, scale));
    for (size_t state = 0; state < STATE_COUNT; state++) {
        double time_ns = worker->state_ns[state];
        table_number(table, time_ns);
        table_number(table, time_ns > 0 ? percent_of(time_ns, window_ns) : NAN);
        unselected_ns -= time_ns;
    }
    double unobserved_ns = round(window_ns - worker->observed_ns);
    bool has_states = unobserved_ns < round(window_ns);
    table_number(table, unobserved_ns);
    table_number(table, has_states ? percent_of(unobserved_ns, window_ns) : NAN);
    /* Sums of parts of samples are not exact. */
    unselected_ns = unselected_ns < NS_PER_MICROSECOND ? 0 : round(unselected_ns);
    table_number(table, unselected_ns);
    table_number(table, unselected_ns > 0 ? percent_of(unselected_ns, window_ns) : NAN);
    for (size_t step = 0; step < report->steps.count; step++) {
        table_row(report->load_table, 0);
        table_text(report->load_table, table ? table->key : NULL);
        table_text(report->load_table, worker->name);
        table_number(report->load_table,
                     view_offset(report->view, steps_span(&report->steps, step).start_ns));
        table_number(report->load_table, worker->load_by_step[step]);
    }
}

/* A time for JSON, and its share for people. */
static void add_time_columns(struct table *table, struct column shown)
{
    table_column(table, (struct column){shown.key, NULL, UNIT_NANOSECONDS, 0});
    shown.key = NULL;
    table_column(table, shown);
}

static struct table *start_table(const struct report *report, bool is_of_pools)
{
    const struct view *view = report->view;
    struct result *result = report->result;
    const char *graph_title =
        arena_format(&result->arena, "EACH %s",
                     quantity_format((double)report->steps.length_ns, UNIT_OFFSET).text);
    const struct column columns[] = {
        {"name", is_of_pools ? "POOL" : "THREAD", UNIT_NAME, 0},
        {"threads", is_of_pools ? "N" : NULL, UNIT_COUNT, 0},
        {"total", view->metric == METRIC_CPU ? "CPU" : "AMOUNT",
         metric_unit(view->model, view->metric), 0},
        {NULL, graph_title, UNIT_DRAWING, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, is_of_pools ? "pools" : "rows", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t state = 0; state < STATE_COUNT; state++) {
        add_time_columns(table, STATE_COLUMNS[state]);
    }
    add_time_columns(table,
                     (struct column){"unobserved_ns", "ABSENT", UNIT_PERCENT, COLUMN_OPTIONAL});
    add_time_columns(table,
                     (struct column){"unselected_ns", "FILTERED", UNIT_PERCENT, COLUMN_OPTIONAL});
    return table;
}

static int compare_workers(const void *left_pointer, const void *right_pointer)
{
    const struct worker *left = left_pointer;
    const struct worker *right = right_pointer;
    int order = COMPARE(right->load, left->load);
    return order ? order : strcmp(left->name, right->name);
}

static struct table *add_table(const struct report *report, struct workers workers,
                               bool is_of_pools, double whole_load)
{
    struct table *table = start_table(report, is_of_pools);
    array_sort(workers.items, workers.count, sizeof *workers.items, compare_workers);
    double scale = highest_rate(report, workers);
    double min_blocked_ns = (double)model_covered_ns(report->view->model, report->view->window) *
                            report->min_percent / 100;
    struct worker folds[2] = {{0}}; /* the busy past the limit, and the idle */
    size_t shown = 0;
    for (size_t i = 0; i < workers.count; i++) {
        const struct worker *worker = &workers.items[i];
        bool is_idle = worker->load < whole_load * report->min_percent / 100 &&
                       worker->state_ns[STATE_BLOCKED] <= min_blocked_ns;
        if (is_idle || (report->limit && shown == report->limit)) {
            add_worker(&folds[is_idle], worker);
        } else {
            add_row(report, table, worker, scale);
            shown++;
        }
    }
    for (size_t is_idle = 0; is_idle < COUNT_OF(folds) && !is_of_pools; is_idle++) {
        if (folds[is_idle].thread_count > 0) {
            folds[is_idle].name =
                arena_format(&report->result->arena, "[%.0f %s]", folds[is_idle].thread_count,
                             is_idle ? "idle" : "more");
            add_row(report, table, &folds[is_idle], scale);
        }
    }
    return table;
}

void threads_report(const struct view *view, size_t limit, double min_percent,
                    struct result *result)
{
    struct report report = {view,   steps_of(view, MAX_STEPS, NS_PER_MILLISECOND),
                            limit,  min_percent,
                            result, result_table(result, TABLE_ROWS, "load", NULL)};
    const struct column columns[] = {{.key = "table"},
                                     {.key = "name"},
                                     {"start_ns", NULL, UNIT_OFFSET, 0},
                                     {"total", NULL, UNIT_COUNT, 0}};
    table_columns(report.load_table, columns, COUNT_OF(columns));
    struct workers threads = list_threads(&report, &result->arena);
    double whole_load = 0;
    for (size_t i = 0; i < threads.count; i++) {
        whole_load += threads.items[i].load;
    }
    add_table(&report, list_pools(threads, &result->arena), true, whole_load);
    result->main_table = add_table(&report, threads, false, whole_load);
    if (view->model->events[EVENT_WALL].length == 0) {
        result_note(result, "The input has no wall samples, so it does not show thread states.");
    }
    describe_warnings(view->model, TOPIC_OF(EVENT_WALL), result);
}
