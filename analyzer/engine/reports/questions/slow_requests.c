#include "analyzer/engine/reports/questions/slow_requests.h"

#include "analyzer/engine/reports/requests/list.h"
#include "analyzer/engine/reports/requests/tail.h"
#include "analyzer/engine/select/dimension.h"

#include <stdlib.h>

enum {
    MAX_EVENTS_OF_KIND = 2000
};

static const struct column COLUMNS[] = {
    {"kind", NULL, UNIT_TEXT, 0},          {"start_ns", NULL, UNIT_NANOSECONDS, 0},
    {"end_ns", NULL, UNIT_NANOSECONDS, 0}, {"state", NULL, UNIT_TEXT, 0},
    {"name", NULL, UNIT_NAME, 0},          {"method", NULL, UNIT_NAME, 0},
};

struct drawing {
    struct span span; /* of the request */
    struct table *table;
    struct interner names;
    struct result *result;
};

static const struct record *find_request(const struct view *view, const char *which)
{
    const struct model *model = view->model;
    char *rest;
    double start_ns = strtod(which, &rest);
    double length_ns = strtod(rest, &rest);
    uint32_t name = model_find_string(model, rest + (*rest == ' '));
    for (size_t i = 0; i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        if ((double)request->length_ns == length_ns &&
            view_offset(view, request->start_ns) == start_ns &&
            context_label(model_context_at(model, request->context), KEY_REQUEST) == name) {
            return request;
        }
    }
    return NULL;
}

/* A sample's time is rounded, and a wall sample can outlast its request, so both ends are cut. */
static void start_event(struct drawing *drawing, const char *kind, struct span span)
{
    double length_ns = (double)(drawing->span.end_ns - drawing->span.start_ns);
    const int64_t ends[] = {span.start_ns, span.end_ns};
    table_row(drawing->table, 0);
    table_text(drawing->table, kind);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        table_number(drawing->table,
                     fmin(length_ns, fmax(0, (double)(ends[i] - drawing->span.start_ns))));
    }
}

static void add_pauses(struct drawing *drawing, const struct model *model)
{
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        struct span span = {pause->start_ns, pause->start_ns + pause->length_ns};
        if (span_overlap(span, drawing->span) > 0) {
            start_event(drawing, "gc", span);
            table_text(drawing->table, NULL);
            table_text(drawing->table, model_text(model, pause->cause));
        }
    }
}

static struct span span_of_sample(const struct cursor *cursor, const struct sample *sample)
{
    if (cursor->span_interval_ns > 0) {
        return wall_event_span(cursor->events, sample->index);
    }
    return cursor->has_waits ? lock_event_span(cursor->events, sample->index)
                             : (struct span){sample->time_ns, sample->time_ns};
}

static void add_samples(struct drawing *drawing, const struct view *view)
{
    struct arena *arena = &drawing->result->arena;
    struct namer namers[2];
    if (!namer_start(&namers[0], view, &BY_OWN, &drawing->names, arena) ||
        !namer_start(&namers[1], view, &BY_METHOD, &drawing->names, arena)) {
        return;
    }
    size_t count = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        if (++count > MAX_EVENTS_OF_KIND) {
            result_note(drawing->result, "Only the request's first %d %s samples are drawn.",
                        MAX_EVENTS_OF_KIND, metric_describe(view->metric).name);
            return;
        }
        start_event(drawing, metric_describe(view->metric).name, span_of_sample(&cursor, &sample));
        table_text(drawing->table,
                   model_text(view->model, context_label(sample.context, KEY_STATE)));
        for (size_t i = 0; i < COUNT_OF(namers); i++) {
            uint32_t name = namer_sample(&namers[i], &sample);
            table_text(drawing->table,
                       arena->failed ? NULL : drawing->names.keys.items[name].bytes);
        }
    }
}

static void add_request(const struct view *view, const struct record *request,
                        struct result *result)
{
    static const enum metric METRICS[] = {METRIC_WALL, METRIC_LOCK, METRIC_CPU, METRIC_ALLOC};
    const struct model *model = view->model;
    requests_show_one(view, request, result);
    struct drawing drawing = {{request->start_ns, request->start_ns + request->length_ns},
                              result_table(result, TABLE_ROWS, "events", NULL),
                              .result = result};
    table_columns(drawing.table, COLUMNS, COUNT_OF(COLUMNS));
    if (request_gc_ns(view, request) > 0) {
        add_pauses(&drawing, model);
    }
    bool *is_chosen = ARENA_NEW(&result->arena, bool, model->request_count);
    struct view own = view_with_every_sample(view, &result->arena);
    own.window = model->extent;
    own.keeps_request = is_chosen;
    for (size_t i = 0; is_chosen && request->request && i < COUNT_OF(METRICS); i++) {
        is_chosen[request->request] = true;
        own.metric = METRICS[i];
        add_samples(&drawing, &own);
    }
    interner_release(&drawing.names);
}

void chart_slow_requests(const struct view *view, size_t limit, const char *which,
                         struct result *result)
{
    struct view shared = *view;
    if (!shared.causes && view->model->request_stats.count > 0) {
        shared.causes = causes_of(view->model, &result->arena);
        shared.wanted_causes = ALL_CAUSES;
    }
    tail_report(&shared, limit, result);
    const struct record *slowest = requests_list(&shared, "slowest", limit, result);
    const struct record *request = which ? find_request(view, which) : slowest;
    if (request) {
        add_request(&shared, request, result);
    }
}
