/* Chrome's trace JSON: each thread's requests and stacks as nested slices, GC pauses, and the heap
 * as a counter. Events are written one by one, as a trace is far larger than its recording. */
#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/select/cursor.h"
#include "analyzer/engine/select/sites.h"
#include "analyzer/formats/export_format.h"
#include "analyzer/formats/request_selection.h"
#include "analyzer/render/render.h"
#include "profile/format.h"
#include "profile/virtual_threads.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

/* Times are rounded to milliseconds, so samples that are this near follow each other. */
#define JOINED_GAP_US 1000.0

enum {
    PROCESS_ID = 1,
    GC_TRACK = 0
};

/* A request among those of its thread. */
struct request_slice {
    const struct record *request;
    double start_us;
    double end_us;
    struct request_slice *next;
};

struct track {
    struct request_slice *request; /* the first that has not ended, or NULL */
    struct request_slice *last_request;
    bool is_in_request;
    bool is_selected;
    struct stack open; /* the frames whose slices have begun and not ended */
    double end_us;
    bool is_named;
};

struct trace {
    const struct view *view;
    FILE *out;
    struct arena arena;
    struct track *tracks; /* by thread; its id in the trace is one more */
    const char *separator;
};

static double microseconds_of(const struct trace *trace, int64_t time_ns)
{
    return view_offset(trace->view, time_ns) / (double)NS_PER_MICROSECOND;
}

/* Takes over `fields`, which may be NULL only if memory ran out. */
static void emit(struct trace *trace, const char *phase, uint32_t track, double time_us,
                 json_t *fields)
{
    json_t *event = json_pack("{ss si sI sf}", "ph", phase, "pid", PROCESS_ID, "tid",
                              (json_int_t)track, "ts", time_us);
    trace->arena.failed |= json_object_update_new(event, fields) != 0;
    fputs(trace->separator, trace->out);
    trace->separator = ",\n";
    trace->arena.failed |=
        !render_json_value(event, JSON_COMPACT | JSON_REAL_PRECISION(15), trace->out);
    json_decref(event);
}

static void name_track(struct trace *trace, uint32_t track, const char *name)
{
    emit(trace, "M", track, 0,
         json_pack("{ss s{ss}}", "name", "thread_name", "args", "name", name));
}

static void name_thread(struct trace *trace, uint32_t thread)
{
    const struct model *model = trace->view->model;
    if (!trace->tracks[thread].is_named) {
        trace->tracks[thread].is_named = true;
        name_track(trace, thread + 1, model_text(model, model->threads.items[thread].name));
    }
}

/* The fields of the event that begins a request. What is not known is left out. json_pack's "*" is
 * not used for that, as it also leaves a value out if memory runs out. */
static json_t *describe_request(const struct model *model, const struct record *request)
{
    const struct context *context = model_context_at(model, request->context);
    const int64_t *numbers = request->numbers;
    json_t *details = json_object();
    int status = 0;
    if (request->text) {
        status |=
            json_object_set_new(details, "trace_id", json_string(model_text(model, request->text)));
    }
    if (numbers[REQUEST_CPU] >= 0) {
        status |= json_object_set_new(details, "cpu_ns", json_integer(numbers[REQUEST_CPU]));
    }
    if (numbers[REQUEST_ALLOC] >= 0) {
        status |= json_object_set_new(details, "alloc_bytes", json_integer(numbers[REQUEST_ALLOC]));
    }
    if (context_label(context, KEY_ERROR)) {
        status |= json_object_set_new(details, "error", json_true());
    }
    if (status != 0) {
        json_decref(details);
        return NULL;
    }
    return json_pack("{ss ss so}", "name", model_text(model, context_label(context, KEY_REQUEST)),
                     "cat", "request", "args", details);
}

/* An asynchronous request can overlap others of its thread. Viewers give such a one its own row. */
static void add_overlapping_request(struct trace *trace, uint32_t thread,
                                    const struct request_slice *slice, size_t id)
{
    json_t *fields = describe_request(trace->view->model, slice->request);
    trace->arena.failed |= json_object_set_new(fields, "id", json_integer((json_int_t)id)) != 0;
    emit(trace, "b", thread + 1, slice->start_us, json_incref(fields));
    json_object_del(fields, "args");
    emit(trace, "e", thread + 1, slice->end_us, fields);
}

/* Gives each thread the list of its requests, which move_to writes as their time comes. */
static void plan_requests(struct trace *trace)
{
    const struct model *model = trace->view->model;
    for (uint32_t id = 0; id < model->contexts.keys.count; id++) {
        trace->tracks[model_context_at(model, id)->thread].is_selected |=
            !selection_names_threads(trace->view->selection) || trace->view->keeps_context[id];
    }
    for (size_t i = 0; i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        uint32_t thread = model_context_at(model, request->context)->thread;
        struct track *track = &trace->tracks[thread];
        struct request_slice *slice = track->is_selected && export_has_request(trace->view, request)
                                          ? ARENA_NEW(&trace->arena, struct request_slice, 1)
                                          : NULL;
        if (!slice) {
            continue;
        }
        *slice = (struct request_slice){
            request, fmax(0, microseconds_of(trace, request->start_ns)),
            fmax(0, microseconds_of(trace, request->start_ns + request->length_ns)), NULL};
        name_thread(trace, thread);
        if (track->last_request && slice->start_us < track->last_request->end_us) {
            add_overlapping_request(trace, thread, slice, i);
        } else {
            *(track->last_request ? &track->last_request->next : &track->request) = slice;
            track->last_request = slice;
        }
    }
}

/* Ends the open slices that `stack` does not share, and begins its others. */
static void change_stack(struct trace *trace, uint32_t thread, struct stack stack, double time_us)
{
    const struct model *model = trace->view->model;
    struct stack open = trace->tracks[thread].open;
    size_t shared = 0;
    while (shared < open.depth && shared < stack.depth &&
           model_method_name(model, open.frames[open.depth - 1 - shared]) ==
               model_method_name(model, stack.frames[stack.depth - 1 - shared])) {
        shared++;
    }
    for (size_t i = shared; i < open.depth; i++) {
        emit(trace, "E", thread + 1, time_us, json_object());
    }
    for (size_t i = stack.depth - shared; i-- > 0;) {
        emit(
            trace, "B", thread + 1, time_us,
            json_pack("{ss ss}", "name", model_method_name(model, stack.frames[i]), "cat", "java"));
    }
    trace->tracks[thread].open = stack;
}

/* change_stack, after the starts and ends of requests up to that time. Slices must nest, so the
 * open stack ends at each of those and begins again. */
static void move_to(struct trace *trace, uint32_t thread, struct stack stack, double time_us)
{
    struct track *track = &trace->tracks[thread];
    struct stack open = track->open;
    while (track->request) {
        double edge_us = track->is_in_request ? track->request->end_us : track->request->start_us;
        if (edge_us > time_us) {
            break;
        }
        change_stack(trace, thread, (struct stack){0}, edge_us);
        if (track->is_in_request) {
            emit(trace, "E", thread + 1, edge_us, json_object());
            track->request = track->request->next;
        } else {
            emit(trace, "B", thread + 1, edge_us,
                 describe_request(trace->view->model, track->request->request));
        }
        track->is_in_request = !track->is_in_request;
        if (edge_us < time_us) {
            change_stack(trace, thread, open, edge_us);
        }
    }
    change_stack(trace, thread, stack, time_us);
}

static void add_span(struct trace *trace, const struct sample *sample, double length_ns)
{
    uint32_t thread = sample->context->thread;
    struct track *track = &trace->tracks[thread];
    int64_t window_end_ns = trace->view->window.end_ns;
    double length_us = round(length_ns / (double)NS_PER_MICROSECOND);
    double start_us =
        round(microseconds_of(trace,
                              sample->time_ns < window_end_ns ? sample->time_ns : window_end_ns)) -
        length_us;
    if (start_us > track->end_us + JOINED_GAP_US) {
        move_to(trace, thread, (struct stack){0}, track->end_us);
        track->end_us = start_us;
    }
    move_to(trace, thread, view_stack(trace->view, sample->stack), track->end_us);
    track->end_us += length_us;
}

static bool is_unmounted(const struct model *model, const struct sample *sample)
{
    uint32_t name = model->threads.items[sample->context->thread].name;
    return strcmp(model_text(model, name), UNMOUNTED_THREADS_NAME) == 0;
}

static const char *left_out(const struct view *view)
{
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        if (is_unmounted(view->model, &sample)) {
            return "The trace leaves out the samples of unmounted virtual threads, as they overlap "
                   "and fit on no track. The other formats have them.";
        }
    }
    return NULL;
}

static void add_sample(struct trace *trace, const struct sample *sample)
{
    const struct view *view = trace->view;
    const struct model *model = view->model;
    uint32_t thread = sample->context->thread;
    if (is_unmounted(model, sample)) {
        return;
    }
    name_thread(trace, thread);
    if (metric_unit(model, view->metric) == UNIT_NANOSECONDS) {
        /* A lock sample stands for many waits, of which only one happened here. */
        int64_t waits = model->events[metric_kind(view->metric)].count[sample->index];
        add_span(trace, sample, sample->value / fmax(1, (double)waits));
        return;
    }
    emit(trace, "i", thread + 1, microseconds_of(trace, sample->time_ns),
         json_pack("{ss ss ss s{ss sf}}", "name", site_name(view, sample->stack, &trace->arena),
                   "cat", "java", "s", "t", "args", "class",
                   model_text(model, context_label(sample->context, KEY_CLASS)),
                   metric_unit_name(model, view->metric), sample->value));
}

static void add_collector(struct trace *trace)
{
    const struct model *model = trace->view->model;
    struct pause_list pauses = gc_pauses(trace->view, &trace->arena);
    name_track(trace, GC_TRACK, "GC pauses");
    double free_us = 0;
    for (size_t i = 0; i < pauses.count; i++) {
        const struct gc_pause *pause = &pauses.items[i];
        double start_us = fmax(free_us, microseconds_of(trace, pause->start_ns));
        free_us = fmax(start_us, microseconds_of(trace, pause->start_ns + pause->length_ns));
        emit(trace, "X", GC_TRACK, start_us,
             json_pack("{ss ss sf s{ss}}", "name", gc_pause_name(model, pause), "cat", "gc", "dur",
                       free_us - start_us, "args", "cause", model_text(model, pause->cause)));
    }
    gauge_series used = model_gauges(model, GAUGE_HEAP_USED);
    for (size_t i = 0; i < used.count; i++) {
        const struct gauge *gauge = &used.items[i];
        if (view_contains(trace->view, gauge->time_ns)) {
            emit(
                trace, "C", GC_TRACK, microseconds_of(trace, gauge->time_ns),
                json_pack("{ss s{sI}}", "name", "Heap", "args", "bytes", (json_int_t)gauge->value));
        }
    }
}

static bool write_trace(const struct view *view, FILE *out, struct error *error)
{
    if (view->model->is_untimed) {
        return error_set(error, view->input, "it has totals without times, so it makes no trace");
    }
    struct trace trace = {.view = view, .out = out, .separator = ""};
    trace.tracks = ARENA_NEW(&trace.arena, struct track, view->model->threads.count);
    fputs("{\"traceEvents\":[\n", out);
    add_collector(&trace);
    if (trace.tracks) {
        plan_requests(&trace);
    }
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); trace.tracks && cursor_next(&cursor, &sample);) {
        add_sample(&trace, &sample);
    }
    for (uint32_t thread = 0; trace.tracks && thread < view->model->threads.count; thread++) {
        move_to(&trace, thread, (struct stack){0}, trace.tracks[thread].end_us);
        move_to(&trace, thread, (struct stack){0}, INFINITY);
    }
    fputs("\n]}\n", out);
    bool has_memory = !trace.arena.failed;
    arena_release(&trace.arena);
    return has_memory || error_out_of_memory(error);
}

const struct export_format trace_export = {
    .name = "trace",
    .extension = ".trace.json",
    .left_out = left_out,
    .write = write_trace,
};
