#include "analyzer/open/reach.h"

#include "analyzer/engine/select/window.h"
#include "analyzer/fleet/fleet.h"
#include "analyzer/formats/pprof/peek.h"
#include "analyzer/input/archive.h"
#include "analyzer/input/reader.h"
#include "analyzer/input/walk.h"

#include <stdlib.h>

/* Where the agent cannot watch locks, it writes a wait only when that has ended. */
#define LOCK_MARGIN_NS (60 * NS_PER_SECOND)

struct survey {
    struct arena *arena;
    ARRAY(const char *) recordings;
    struct span extent; /* of those; its end is MODEL_TIME_LIMIT until it is known */
    bool has_other_formats;
    bool has_pipe;
};

static bool could_be_read(const char *path)
{
    struct error ignored;
    struct source *source = source_open(path, &ignored);
    bool could = source && (reader_for(source, &ignored) || reader_for_long_text(source) ||
                            archive_recognizes(source_head(source)));
    source_close(source);
    return could;
}

static void note_file(void *context, struct walked_file file)
{
    struct survey *survey = context;
    survey->has_pipe |= !S_ISREG(file.status->st_mode);
    if (survey->has_pipe) {
        return;
    }
    int64_t start_ns;
    struct model *header = recording_peek(file.path, &start_ns);
    if (header && start_ns > 0) {
        const char *path = arena_format(survey->arena, "%s", file.path);
        survey->arena->failed |= !ARRAY_APPEND(&survey->recordings, path);
        survey->extent.start_ns =
            start_ns < survey->extent.start_ns ? start_ns : survey->extent.start_ns;
    } else {
        survey->has_other_formats = survey->has_other_formats || could_be_read(file.path);
    }
    model_destroy(header);
}

static struct fleet_query files_of(const struct survey *survey)
{
    return (struct fleet_query){.paths = survey->recordings.items,
                                .path_count = survey->recordings.count};
}

static bool counts_from_end(int64_t time_ns)
{
    return time_ns > MODEL_TIME_LIMIT / 4 * 3 && time_ns != MODEL_TIME_LIMIT;
}

static bool find_spans(struct reach *reach, struct survey *survey, const struct windows *windows,
                       struct error *error)
{
    reach->count = windows->texts.count > 0 ? windows->texts.count : 1;
    for (size_t i = 0; i < reach->count; i++) {
        struct model model = {.extent = survey->extent, .has_epoch = true};
        struct span span = {0, MODEL_TIME_LIMIT};
        const char *text = windows->texts.count > 0 ? windows->texts.items[i] : NULL;
        if (text && !window_parse_ends(text, &model, &span, error)) {
            return false;
        }
        if (text && (counts_from_end(span.start_ns) || counts_from_end(span.end_ns))) {
            struct fleet_query files = files_of(survey);
            model.extent.end_ns = survey->extent.end_ns =
                files.path_count > 1 ? fleet_find_end(&files)
                                     : recording_find_end(files.paths[0], survey->extent.start_ns);
            window_parse_ends(text, &model, &span, error);
        }
        reach->spans[i] = span_intersection(span, windows->selected);
        reach->spans[i].start_ns = model_clamp(reach->spans[i].start_ns);
        reach->spans[i].end_ns = model_clamp(reach->spans[i].end_ns);
    }
    return true;
}

static void narrow_plan(const struct reach *reach, const struct survey *survey,
                        struct load_plan *plan)
{
    struct wanted_time *time = &plan->time;
    int64_t last_ns = 0;
    *time = (struct wanted_time){.count = reach->count};
    for (size_t i = 0; i < reach->count; i++) {
        time->spans[i] = (struct span){reach->spans[i].start_ns - reach->margin_ns,
                                       reach->spans[i].end_ns + reach->margin_ns};
        last_ns = time->spans[i].end_ns > last_ns ? time->spans[i].end_ns : last_ns;
    }
    /* A GC log is lined up with all of a recording's pauses. */
    if (!survey->has_other_formats) {
        bool wants_locks = plan->wanted_events & 1U << EVENT_LOCK;
        time->stop_ns = saturated_sum(last_ns, wants_locks ? LOCK_MARGIN_NS : 0);
    }
    if (!survey->has_other_formats && survey->recordings.count > 1) {
        struct fleet_query files = files_of(survey);
        plan->unread = fleet_files_outside(&files, time, survey->arena);
    }
}

bool windows_are_all_time(const struct windows *windows)
{
    return windows->texts.count == 0 && windows->selected.start_ns == 0 &&
           windows->selected.end_ns == MODEL_TIME_LIMIT;
}

bool reach_plan(struct reach *reach, const struct operands *operands, const struct windows *windows,
                struct load_plan *plan, struct arena *arena, struct error *error)
{
    struct survey survey = {.arena = arena, .extent = {MODEL_TIME_LIMIT, MODEL_TIME_LIMIT}};
    struct error ignored; /* reading the input then says why */
    reach->is_known = windows->texts.count <= MAX_WANTED_SPANS &&
                      walk_files(operands->paths, operands->count,
                                 (struct walk_visitor){&survey, note_file, NULL}, &ignored) &&
                      survey.recordings.count > 0 && !survey.has_pipe && !arena->failed;
    bool is_spelt_right = !reach->is_known || find_spans(reach, &survey, windows, error);
    if (reach->is_known && is_spelt_right) {
        narrow_plan(reach, &survey, plan);
    }
    free(survey.recordings.items);
    return is_spelt_right;
}

static bool has_span(const struct model *model, struct span span)
{
    const struct wanted_time *time = &model->wanted_time;
    span = span_intersection(span, model->extent);
    bool is_read = time->count == 0;
    for (size_t i = 0; i < time->count; i++) {
        is_read |= span.start_ns > time->spans[i].start_ns + NS_PER_SECOND &&
                   span.end_ns < time->spans[i].end_ns - NS_PER_SECOND;
    }
    struct span merged = span_intersection(model->thinned.window, model->extent);
    return is_read && (!model->thinned.is_thinned ||
                       (merged.start_ns == span.start_ns && merged.end_ns == span.end_ns));
}

bool reach_covers(const struct model *model, const struct windows *windows)
{
    bool covers = windows->texts.count > 0 || has_span(model, windows->selected);
    for (size_t i = 0; covers && i < windows->texts.count; i++) {
        struct error ignored;
        struct span span;
        /* A message about a window that misses the input must know all of the input. */
        covers = window_parse(windows->texts.items[i], model, &span, &ignored)
                     ? has_span(model, span_intersection(span, windows->selected))
                     : !model->lacks_details;
    }
    return covers;
}

static bool holds(const struct reach *reach, int64_t time_ns, size_t *which)
{
    for (*which = 0; *which < reach->count; ++*which) {
        if (time_ns >= reach->spans[*which].start_ns && time_ns <= reach->spans[*which].end_ns) {
            return true;
        }
    }
    return false;
}

bool reach_has_ended_requests(const struct reach *reach, const struct model *model)
{
    for (size_t i = 0, which; i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        int64_t start_ns =
            request->start_ns > model->extent.start_ns ? request->start_ns : model->extent.start_ns;
        if (holds(reach, request->start_ns + request->length_ns, &which) &&
            start_ns < model->wanted_time.spans[which].start_ns) {
            return false;
        }
    }
    return true;
}

bool reach_has_running_requests(const struct reach *reach, const struct model *model)
{
    bool *has_ended = calloc(model->request_count, sizeof *has_ended);
    bool has_all = has_ended != NULL;
    for (size_t i = 0; has_all && i < model->records[RECORD_REQUEST].count; i++) {
        has_ended[model->records[RECORD_REQUEST].items[i].request] = true;
    }
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const struct events *events = &model->events[kind];
        for (size_t i = 0, which; has_all && events->request && i < events->length; i++) {
            has_all = events->request[i] == 0 || has_ended[events->request[i]] ||
                      !holds(reach, events->time_ns[i], &which) ||
                      (model->wanted_time.spans[which].end_ns > model->extent.end_ns);
        }
    }
    free(has_ended);
    return has_all;
}
