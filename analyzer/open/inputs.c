#include "analyzer/open/inputs.h"

#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/select/window.h"
#include "analyzer/fleet/fleet.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_MAX_READ_BYTES 256e6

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

/* An input, and what its views need of it. */
struct opening {
    struct operands operands;
    struct fleet_filter filter;
    struct windows windows;
    const struct selection *selection;
    unsigned wanted;
};

static const struct model *find_or_load(struct query *query, struct opening *opening,
                                        struct error *error)
{
    struct operands *operands = &opening->operands;
    for (size_t i = 0; i < query->inputs.count; i++) {
        const struct loaded_input *input = &query->inputs.items[i];
        if (strcmp(input->name, operands->name) == 0 &&
            reach_covers(input->model, &opening->windows)) {
            return input->model;
        }
    }
    if (!narrow(query, operands, &opening->filter, error)) {
        return NULL;
    }
    for (size_t i = 0; i < operands->count; i++) {
        query->arena.failed |= !ARRAY_APPEND(&query->input_paths, operands->paths[i]);
    }
    struct loaded_input input = {operands->name,
                                 loading_run(query, operands, &opening->windows, opening->selection,
                                             opening->wanted, error)};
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

/* Succeeds even if the view lacks a name, and then leaves the cause in `error`. `windows` are those
 * of all views that will be opened of this input, or NULL if this is the only one. */
static bool open_view(struct query *query, const char *const *operands, size_t count,
                      const struct name_list *windows, unsigned wanted, struct view *view,
                      struct error *error)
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
    struct opening opening = {
        .operands = split,
        .filter = filter,
        .windows = {windows ? *windows : (struct name_list){&split.window, split.window != NULL},
                    fleet_filter_window(&filter)},
        .selection = select_labels(query, &labels),
        .wanted = wanted,
    };
    const struct model *model = find_or_load(query, &opening, error);
    /* Reading may have chosen the metric. */
    if (!model || (!view_open(view, model, select_labels(query, &labels), arena, error) &&
                   !view->lacks_a_name)) {
        return false;
    }
    view->input = input;
    bool is_open = (!split.window || apply_window(query, &opening.operands, view, error)) &&
                   (!fleet_filter_has_time(&filter) || keep_selected_time(view, &filter, error));
    view_select_slow(view, arena);
    return is_open;
}

bool query_open(struct query *query, const char *const *operands, size_t count,
                unsigned wanted_events, struct view *view, struct error *error)
{
    return open_view(query, operands, count, NULL, wanted_events, view, error) &&
           !view->lacks_a_name;
}

bool query_open_all(struct query *query, unsigned wanted_events, struct view *view,
                    struct error *error)
{
    const struct arguments *arguments = query->arguments;
    return query_open(query, arguments->operands.items, arguments->operands.count, wanted_events,
                      view, error);
}

/* The windows of all operands that name the same path as this one; none if one has no window. */
static struct name_list windows_of_path(const char *operand, const char *const *operands,
                                        size_t count, struct arena *arena)
{
    const char *own = operand_find_suffix(operand);
    size_t length = own ? (size_t)(own - operand) : strlen(operand);
    const char **windows = ARENA_NEW(arena, const char *, count);
    size_t found = 0;
    for (size_t i = 0; windows && i < count; i++) {
        const char *suffix = operand_find_suffix(operands[i]);
        if (strncmp(operands[i], operand, length) != 0 ||
            (suffix ? suffix != operands[i] + length : operands[i][length] != '\0')) {
            continue;
        }
        if (!suffix || strchr(suffix, '=')) {
            return (struct name_list){0};
        }
        windows[found++] = suffix + 1;
    }
    return (struct name_list){windows, found};
}

bool query_open_each(struct query *query, const char *const *operands, size_t count,
                     unsigned wanted_events, struct view *views, struct error *error)
{
    const char *first_window = operand_find_suffix(operands[0]);
    int path_length = first_window ? (int)(first_window - operands[0]) : (int)strlen(operands[0]);
    const char **whole = ARENA_NEW(&query->arena, const char *, count);
    if (!whole) {
        return error_out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        whole[i] =
            operand_find_suffix(operands[i]) == operands[i]
                ? arena_format(&query->arena, "%.*s%s", path_length, operands[0], operands[i])
                : operands[i];
    }
    bool has_names = false;
    for (size_t i = 0; i < count; i++) {
        struct name_list windows = windows_of_path(whole[i], whole, count, &query->arena);
        if (!open_view(query, &whole[i], 1, &windows, wanted_events, &views[i], error)) {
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
        !query_open(query, inputs.items, inputs.count, METRIC_EVENTS | TOTALS_ONLY, view, error)) {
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
