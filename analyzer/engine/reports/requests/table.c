#include "analyzer/engine/reports/requests/table.h"

#include "analyzer/engine/reports/describe.h"
#include "profile/format.h"

#include <string.h>

#define NOTABLE_SHARE 0.02
/* If requests came in less of the window than this, a rate over all of it says too little. */
#define MIN_LOADED_SHARE 0.85
/* As agent/requests/java/jvmprof/requests/Names.java spells it. */
#define OTHER_REQUESTS "[other requests]"

/* "4,000/s", with the times of the load if the window also has a start-up or an idle end. */
static const char *rate_text(const struct view *view, double count, struct arena *arena)
{
    struct view loaded = view_with_window(view, view_span_of_requests(view));
    double seconds = view_seconds(&loaded);
    if (seconds > 0 && seconds < MIN_LOADED_SHARE * view_seconds(view)) {
        return arena_format(arena, "%s/s during %s",
                            quantity_format(count / seconds, UNIT_COUNT).text,
                            window_text(&loaded, arena));
    }
    return arena_format(arena, "%s/s",
                        quantity_format(count / view_seconds(view), UNIT_COUNT).text);
}

const char *requests_text(const struct view *view, const struct request_sum *sum,
                          struct arena *arena)
{
    const char *errors = "";
    if (!isnan(sum->errors)) {
        errors = arena_format(arena, ", %s error%s",
                              quantity_format(round(sum->errors), UNIT_COUNT).text,
                              plural_s(sum->errors));
    }
    return arena_format(arena, "%s (%s)%s, p50 %s, p99 %s",
                        quantity_format(round(sum->count), UNIT_COUNT).text,
                        rate_text(view, sum->count, arena), errors,
                        quantity_format(sum->p50_ns, UNIT_NANOSECONDS).text,
                        quantity_format(sum->p99_ns, UNIT_NANOSECONDS).text);
}

const char *requests_name_text(const struct view *view, struct arena *arena)
{
    struct view all = *view;
    all.keeps_request = NULL;
    struct endpoints endpoints = view_endpoints(&all, arena);
    return endpoints.count == 1 ? endpoints.items->name
                                : arena_format(arena, "Requests of %zu names", endpoints.count);
}

static const struct column COLUMNS[] = {
    {"count", "COUNT", UNIT_COUNT, 0},
    {"per_s", NULL, UNIT_NUMBER, 0},
    {"errors", "ERRORS", UNIT_COUNT, COLUMN_OPTIONAL},
    {"mean_ns", NULL, UNIT_NANOSECONDS, 0},
    {"p50_ns", "P50", UNIT_NANOSECONDS, 0},
    {"p90_ns", NULL, UNIT_NANOSECONDS, 0},
    {"p99_ns", "P99", UNIT_NANOSECONDS, 0},
    {"max_ns", "MAX", UNIT_NANOSECONDS, COLUMN_OPTIONAL},
    {"cpu_ns_per_request", "CPU EACH", UNIT_NANOSECONDS, 0},
    {"alloc_bytes_per_request", "ALLOC EACH", UNIT_BYTES, 0},
    {"async_count", NULL, UNIT_COUNT, 0},
    {"unfollowed_percent", NULL, UNIT_PERCENT, 0},
};

/* The number in one of COLUMNS. */
static double figure_of(const struct view *view, const struct request_sum *sum, size_t column)
{
    const double figures[COUNT_OF(COLUMNS)] = {
        round(sum->count),
        sum->count / view_seconds(view),
        round(sum->errors),
        round(sum->mean_ns),
        sum->p50_ns,
        sum->p90_ns,
        sum->p99_ns,
        sum->max_ns,
        round(sum->cpu.sum / sum->count),
        round(sum->alloc.sum / sum->count),
        round(sum->async_count),
        100 * sum->unfollowed_share,
    };
    return figures[column];
}

size_t requests_table(const struct view *view, const char *key, size_t limit, struct result *result)
{
    struct endpoints endpoints = view_endpoints(view, &result->arena);
    size_t shown = limit > 0 && limit < endpoints.count ? limit : endpoints.count;
    struct table *table = result_table(result, TABLE_ROWS, key, NULL);
    table_columns(table, COLUMNS, COUNT_OF(COLUMNS));
    table_column(table, (struct column){"name", "REQUEST", UNIT_NAME, 0});
    for (size_t row = 0; row < shown; row++) {
        table_row(table, 0);
        for (size_t column = 0; column < COUNT_OF(COLUMNS); column++) {
            table_number(table, figure_of(view, &endpoints.items[row], column));
        }
        table_text(table, endpoints.items[row].name);
    }
    return endpoints.count - shown;
}

/* The share of the Java threads' samples of a metric that belong to no request, or NAN. */
static double percent_outside(const struct view *view, enum metric metric)
{
    struct selection everything = {0};
    struct arena arena = {0};
    struct error no_memory;
    struct view whole;
    double sums[2] = {0};
    if (view_open(&whole, view->model, &everything, &arena, &no_memory)) {
        whole = view_with_window(&whole, view->window);
        whole.metric = metric;
        struct sample sample;
        for (struct cursor cursor = view_cursor(&whole); cursor_next(&cursor, &sample);) {
            bool is_java = view->model->threads.items[sample.context->thread].is_java;
            sums[context_label(sample.context, KEY_REQUEST) == 0] += is_java ? sample.value : 0;
        }
    }
    arena_release(&arena);
    return percent_of(sums[1], sums[0] + sums[1]);
}

static void describe_outside(const struct view *view, struct table *record, struct result *result)
{
    double cpu = percent_outside(view, METRIC_CPU);
    double alloc = percent_outside(view, METRIC_ALLOC);
    record_number(record, (struct column){"outside_cpu_percent", NULL, UNIT_PERCENT, 0}, cpu);
    record_number(record, (struct column){"outside_alloc_percent", NULL, UNIT_PERCENT, 0}, alloc);
    if (!isnan(cpu)) {
        result_say(result, "Outside any request: %.0f%% of the Java threads' CPU time%s.", cpu,
                   isnan(alloc)
                       ? ""
                       : arena_format(&result->arena, ", and %.0f%% of their allocation", alloc));
    }
}

static void note_ignored_flags(const struct selection *selection, struct result *result)
{
    bool narrows_samples = selection_names_threads(selection) || selection->root ||
                           selection->own.count || selection->causes;
    for (size_t i = 0; i < selection->labels.count; i++) {
        narrows_samples |= strcmp(selection->labels.items[i].key, FORMAT_LABEL_REQUEST) != 0;
    }
    if (narrows_samples) {
        result_note(result, "The figures of requests, and where their time went, are narrowed only "
                            "by the window, --request and --slower-than.");
    }
}

static void note_lack_of_names(const struct view *view, double count, struct result *result)
{
    struct endpoints endpoints = view_endpoints(view, &result->arena);
    for (size_t i = 0; i < endpoints.count; i++) {
        const struct request_sum *each = &endpoints.items[i];
        if (strcmp(each->name, OTHER_REQUESTS) == 0 && each->count > NOTABLE_SHARE * count) {
            result_note(result,
                        "%.0f%% of these requests are in " OTHER_REQUESTS ", as the agent had no "
                        "room for more names. If paths hold words that vary, name the requests "
                        "with Profiler.nameRequest; a larger memlimit has room for up to 1,000.",
                        percent_of(each->count, count));
        }
    }
}

void requests_notes(const struct view *view, struct result *result)
{
    struct request_sum sum = view_requests(view, NULL);
    if (!model_has_requests(view->model)) {
        result_note(result, "The input has no requests: %s.", why_no_requests(view->model));
    } else if (sum.count == 0 && !view->keeps_request) {
        result_note(result, "No selected request ended in %s.", window_text(view, &result->arena));
        if (view->model->request_stats.count == 0) {
            result_note(result,
                        "None ended near that time either. If the agent does not know the server, "
                        "trace=CLASS.METHOD makes any method a request.");
        }
    }
    if (sum.estimated_count > NOTABLE_SHARE * sum.count) {
        result_note(result,
                    "Requests are counted by the second, and the window cuts through one, so "
                    "%.0f%% of the count is estimated.",
                    percent_of(sum.estimated_count, sum.count));
    }
    if (sum.unfollowed_share > NOTABLE_SHARE) {
        result_note(result,
                    "For %.0f%% of their time, these requests were on no thread that was followed: "
                    "they were "
                    "asynchronous, or their virtual thread was unmounted. What other threads did "
                    "for them then is not in their CPU time and bytes.",
                    100 * sum.unfollowed_share);
    }
    note_lack_of_names(view, sum.count, result);
    note_ignored_flags(view->selection, result);
    uint32_t unrelated = TOPIC_OF(EVENT_LIVE) | TOPIC_OF(EVENT_EXCEPTION) | TOPIC_OF(EVENT_NATIVE) |
                         TOPIC_OF(EVENT_NATIVE_ALLOC);
    describe_input_on(view, ~unrelated, result);
}

void requests_report(const struct view *view, size_t limit, struct result *result)
{
    struct request_sum sum = view_requests(view, NULL);
    if (sum.count > 0) {
        result_say(result, "Requests in %s: %s", window_text(view, &result->arena),
                   requests_text(view, &sum, &result->arena));
    }
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    describe_window(view, record);
    for (size_t column = 0; column < COUNT_OF(COLUMNS); column++) {
        bool is_known = model_has_requests(view->model);
        record_number(record, (struct column){COLUMNS[column].key, NULL, COLUMNS[column].unit, 0},
                      is_known ? figure_of(view, &sum, column) : NAN);
    }
    size_t left_out = requests_table(view, "rows", limit, result);
    if (left_out > 0) {
        result_say(result, "These %zu of %zu names took the most time; --limit 0 shows all.", limit,
                   limit + left_out);
    }
    if (sum.count > 0) {
        describe_outside(view, record, result);
    }
    requests_notes(view, result);
}
