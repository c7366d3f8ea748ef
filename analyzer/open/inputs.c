#include "analyzer/open/inputs.h"

#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/select/window.h"
#include "analyzer/fleet/fleet.h"
#include "analyzer/input/load.h"
#include "analyzer/open/operands.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_MAX_READ_BYTES 256e6

static enum metric first_metric_with_samples(const struct model *model)
{
    for (int metric = 0; metric < metric_count(); metric++) {
        if (model->events[metric_kind(metric)].length > 0) {
            return metric;
        }
    }
    return METRIC_CPU;
}

static bool can_be_read_twice(const struct operands *operands)
{
    for (size_t i = 0; i < operands->count; i++) {
        struct stat status;
        if (stat(operands->paths[i], &status) == 0 && !S_ISREG(status.st_mode) &&
            !S_ISDIR(status.st_mode)) {
            return false;
        }
    }
    return true;
}

/* For a --metric that is none of ours. Its events take the place of whichever metric fits. */
static struct model *load_named_type(struct query *query, const struct operands *operands,
                                     struct error *error)
{
    struct selection *selection = &query->selection;
    struct model *model =
        load_sample_type(operands->paths, operands->count, selection->sample_type, error);
    if (!model && (error->is_out_of_memory || access(operands->paths[0], F_OK) == 0)) {
        return NULL;
    }
    if (model && model->has_wanted_type) {
        enum metric metric = first_metric_with_samples(model);
        selection->metric = model->events[metric_kind(metric)].length ? metric : selection->metric;
        model->shows_signatures = selection->shows_signatures;
        return model;
    }
    arguments_metric(query->arguments, &selection->metric, error);
    if (model && model->offered_types) {
        error_usage(error, "%s; it also takes the input's sample types: %s", error->cause,
                    model_text(model, model->offered_types));
    }
    model_destroy(model);
    return NULL;
}

/* With no CPU samples, the default metric is what the input does have. That is rare, so the other
 * events are read in a second pass, unless the input is a pipe. */
static struct model *load(struct query *query, const struct operands *operands,
                          unsigned wanted_events, struct error *error)
{
    if (query->selection.sample_type) {
        return load_named_type(query, operands, error);
    }
    bool names_kinds = wanted_events & ALL_EVENTS;
    bool may_need_all = !names_kinds && !query->is_metric_settled;
    unsigned wanted =
        wanted_events | (names_kinds ? 0 : 1U << metric_kind(query->selection.metric));
    if (may_need_all && !can_be_read_twice(operands)) {
        wanted |= ALL_EVENTS;
        may_need_all = false;
    }
    struct model *model = load_model(operands->paths, operands->count, wanted, error);
    if (model && !query->is_metric_settled && model->events[EVENT_CPU].length == 0) {
        struct error ignored; /* the first model then stands */
        struct model *whole = may_need_all ? load_model(operands->paths, operands->count,
                                                        wanted | ALL_EVENTS, &ignored)
                                           : NULL;
        if (whole) {
            model_destroy(model);
            model = whole;
        }
        query->selection.metric = first_metric_with_samples(model);
    }
    if (model) {
        model->shows_signatures = query->selection.shows_signatures;
    }
    query->is_metric_settled = true;
    return model;
}

/* Replaces the paths by the files that the filter selects. */
static bool narrow(struct query *query, struct operands *operands,
                   const struct fleet_filter *filter, struct error *error)
{
    if (filter->condition_count == 0 && !fleet_filter_has_time(filter) &&
        !arguments_has(query->arguments, "max-read")) {
        return true;
    }
    struct fleet_query selected = {operands->paths, operands->count, .filter = *filter};
    double max_bytes = DEFAULT_MAX_READ_BYTES;
    bool is_narrowed =
        arguments_quantity(query->arguments, "max-read", UNIT_BYTES, &max_bytes, error) &&
        fleet_narrow(&selected, max_bytes, &query->arena, &query->result, error);
    operands->paths = selected.paths;
    operands->count = selected.path_count;
    return is_narrowed;
}

static const struct model *find_or_load(struct query *query, struct operands *operands,
                                        const struct fleet_filter *filter, unsigned wanted_events,
                                        struct error *error)
{
    for (size_t i = 0; i < query->inputs.count; i++) {
        if (strcmp(query->inputs.items[i].name, operands->name) == 0) {
            return query->inputs.items[i].model;
        }
    }
    if (!narrow(query, operands, filter, error)) {
        return NULL;
    }
    for (size_t i = 0; i < operands->count; i++) {
        query->arena.failed |= !ARRAY_APPEND(&query->input_paths, operands->paths[i]);
    }
    struct loaded_input input = {operands->name, load(query, operands, wanted_events, error)};
    if (input.model && !ARRAY_APPEND(&query->inputs, input)) {
        model_destroy(input.model);
        error_out_of_memory(error);
        return NULL;
    }
    return input.model;
}

static bool apply_window(struct query *query, const struct operands *operands, struct view *view,
                         struct error *error)
{
    struct span window;
    if (!window_parse(operands->window, view->model, &window, error)) {
        return !error->is_usage && error_set(error, operands->paths[0], "%s", error->cause);
    }
    *view = view_with_window(view, window);
    if (window.start_ns < view->window.start_ns - NS_PER_MILLISECOND ||
        window.end_ns > view->window.end_ns + NS_PER_MILLISECOND) {
        result_note(
            &query->result, "The window @%s is cut to the input, which lasts %s.", operands->window,
            quantity_format(view_offset(view, view->model->extent.end_ns), UNIT_OFFSET).text);
    }
    return true;
}

static bool keep_selected_time(struct view *view, const struct fleet_filter *filter,
                               struct error *error)
{
    struct span window = span_intersection(view->window, fleet_filter_window(filter));
    *view = view_with_window(view, window);
    return window.start_ns < window.end_ns ||
           error_set(error, NULL, "the window lies outside the selected time");
}

/* The query's selection, with the conditions that are on the labels of samples. */
static const struct selection *select_labels(struct query *query, const struct fleet_filter *labels)
{
    struct selection *selection =
        labels->condition_count ? ARENA_NEW(&query->arena, struct selection, 1) : NULL;
    if (!selection) {
        return &query->selection;
    }
    *selection = query->selection;
    for (size_t i = 0; i < labels->condition_count; i++) {
        selection_add_label(selection, labels->conditions[i].key, labels->conditions[i].value,
                            &query->arena);
    }
    return selection;
}

/* Succeeds even if the view lacks a name, and then leaves the cause in `error`. */
/* In a JFR file, only a sample's time tells its request. */
static bool asks_for_request_samples(const struct query *query)
{
    static const char *const LABEL_FLAGS[] = {"by", "label"};
    bool asks = arguments_has(query->arguments, "request") ||
                arguments_has(query->arguments, "slower-than");
    for (size_t i = 0; i < COUNT_OF(LABEL_FLAGS); i++) {
        size_t count;
        const char *const *values = arguments_values(query->arguments, LABEL_FLAGS[i], &count);
        for (size_t j = 0; j < count; j++) {
            asks |= strstr(values[j], KNOWN_STRINGS[KEY_REQUEST]) != NULL;
        }
    }
    return asks;
}

static bool open_view(struct query *query, const char *const *operands, size_t count,
                      unsigned wanted_events, struct view *view, struct error *error)
{
    struct operands split = {.count = count};
    if (count == 0) {
        return error_usage(error, "name a recording, or another file or folder to read");
    }
    struct arena *arena = &query->arena;
    struct fleet_filter filter = {0};
    if (!operands_split(&split, operands, arena, error) ||
        !fleet_filter_read(&filter, query->arguments, split.selector, arena, error)) {
        return false;
    }
    struct fleet_query files = {split.paths, split.count, .filter = filter};
    if (!fleet_resolve_time(&files, error)) {
        return false;
    }
    const char *input =
        arena_format(arena, "%s%s", fleet_filter_words(&files.filter, arena), split.name);
    struct fleet_filter labels = {0};
    fleet_split_conditions(&files, &labels);
    filter = files.filter;
    split.name = arena_format(arena, "%s%s", fleet_filter_words(&filter, arena), split.name);
    if (split.window || fleet_filter_has_time(&filter) || asks_for_request_samples(query)) {
        wanted_events &= ~TOTALS_ONLY;
    }
    if (query->selection.causes || query->selection.splits_causes) {
        /* CPU samples stand in for the scheduler's statistics, in an input that has none. */
        wanted_events = (wanted_events & ~TOTALS_ONLY) | 1U << EVENT_WALL | 1U << EVENT_CPU;
    }
    const struct model *model = find_or_load(query, &split, &filter, wanted_events, error);
    if (!model || (!view_open(view, model, select_labels(query, &labels), &query->arena, error) &&
                   !view->lacks_a_name)) {
        return false;
    }
    view->input = input;
    bool is_open = (!split.window || apply_window(query, &split, view, error)) &&
                   (!fleet_filter_has_time(&filter) || keep_selected_time(view, &filter, error));
    view_select_slow(view, arena);
    return is_open;
}

bool query_open(struct query *query, const char *const *operands, size_t count,
                unsigned wanted_events, struct view *view, struct error *error)
{
    return open_view(query, operands, count, wanted_events, view, error) && !view->lacks_a_name;
}

bool query_open_all(struct query *query, unsigned wanted_events, struct view *view,
                    struct error *error)
{
    const struct arguments *arguments = query->arguments;
    return query_open(query, arguments->operands.items, arguments->operands.count, wanted_events,
                      view, error);
}

bool query_open_each(struct query *query, const char *const *operands, size_t count,
                     unsigned wanted_events, struct view *views, struct error *error)
{
    const char *first_window = operand_find_suffix(operands[0]);
    int path_length = first_window ? (int)(first_window - operands[0]) : (int)strlen(operands[0]);
    bool has_names = false;
    for (size_t i = 0; i < count; i++) {
        const char *operand = operands[i];
        if (operand_find_suffix(operand) == operand) {
            operand = arena_format(&query->arena, "%.*s%s", path_length, operands[0], operand);
        }
        if (!open_view(query, &operand, 1, wanted_events, &views[i], error)) {
            return false;
        }
        has_names |= !views[i].lacks_a_name;
    }
    return has_names;
}

static bool names_a_file(const char *operand)
{
    return access(operand, F_OK) == 0 || strchr(operand, '@');
}

bool query_split_method(struct query *query, struct name_list *inputs, struct error *error)
{
    const char *const *operands = query->arguments->operands.items;
    size_t count = query->arguments->operands.count;
    if (count < 2) {
        return error_usage(error, "give a method and an input");
    }
    bool is_last = names_a_file(operands[0]) && !names_a_file(operands[count - 1]);
    query->selection.subject = operands[is_last ? count - 1 : 0];
    *inputs = (struct name_list){operands + !is_last, count - 1};
    return true;
}

bool query_open_method(struct query *query, struct view *view, const bool **is_method,
                       struct error *error)
{
    struct name_list inputs = {0};
    if (!query_split_method(query, &inputs, error) ||
        !query_open(query, inputs.items, inputs.count, METRIC_EVENTS, view, error)) {
        return false;
    }
    *is_method = view_find_method(view, query->selection.subject, &query->arena, error);
    return *is_method != NULL;
}

void query_release(struct query *query)
{
    for (size_t i = 0; i < query->inputs.count; i++) {
        model_destroy(query->inputs.items[i].model);
    }
    free(query->inputs.items);
    free(query->input_paths.items);
    result_release(&query->result);
    arena_release(&query->arena);
}
